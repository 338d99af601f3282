"""Print the user's unreviewed words for an agent to judge, or file what it has made of them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from onward.base.text import clip, count
from onward.brief import rule_lines, words_to_review
from onward.errors import OnwardError, UsageError
from onward.learning import standing_rules, unreviewed
from onward.learning.digest import Digest, TypedSentence
from onward.model import Entry, Json, short_ids
from onward.tasks import file_learnt
from onward.workspace import user_input
from onward.workspace.workspace import LIMITED, Reply, Workspace

BUDGET, MIN_BUDGET = 16_000, 2_000  # bytes
DOZEN = 12
MOST_SENTENCES = 5_000  # the latest, among which repeats are looked for
INPUT_KINDS = {"notes": list[Any], "resolve": list[str]}
NOTHING_NEW = (
    "The user has typed nothing here that is not reviewed. `onward rules` shows the rules."
)
CONTESTED = (
    "If those later words reverse a rule, retire it. If they do not, file the same note again: "
    "that confirms it, and they are no longer shown with it."
)
CANNOT_SAVE = (
    "nothing can be filed from this sandbox: use Onward's MCP tool learn, to print and to file"
)


def learn(
    workspace: Workspace, *, budget: int = BUDGET, input: str | None = None, **flags: Any
) -> Reply:
    """File the notes and retire the ids, if any are given. Otherwise print the words."""
    if budget < MIN_BUDGET:
        raise UsageError(f"--budget must be {MIN_BUDGET} bytes or more")
    if workspace.is_foreign:
        raise OnwardError(LIMITED)
    given = user_input.read_object(workspace, input, INPUT_KINDS) | flags
    digest = Digest(workspace.project, math.inf, MOST_SENTENCES)
    # Some MCP clients send an empty list for each argument, also before they have seen anything.
    has_nothing_to_save = bool(given) and bool(workspace.learnt.shown_to(workspace.caller))
    if input or any(given.values()) or has_nothing_to_save:
        return _file(workspace, digest, given, budget)
    page = _page(workspace, digest, budget)
    warnings = [*workspace.project.problems, *workspace.store.problems.values()]
    if page.shown:
        try:
            workspace.learnt.set_shown(workspace.caller, page.shown)
        except OnwardError:
            warnings.append(CANNOT_SAVE)
    text = page.text if page.shown or page.left else NOTHING_NEW
    return Reply(text, {"text": text, "shown": len(page.shown), "left": page.left}, 0, warnings)


def _page(workspace: Workspace, digest: Digest, budget: int) -> words_to_review.Page:
    found = unreviewed.gather(workspace.project, digest, workspace.learnt.reviewed())
    standing = _standing(workspace)
    later = standing_rules.later_words(workspace, standing, digest)
    return words_to_review.page(found, _lines(workspace, standing, standing, later), budget)


def _standing(workspace: Workspace) -> list[Entry]:
    entries = workspace.shared_and_learnt()
    return list(filter(standing_rules.is_standing_rule, entries))


def _lines(
    workspace: Workspace,
    rules: Sequence[Entry],
    standing: Sequence[Entry],
    later: Mapping[str, Sequence[TypedSentence]],
) -> list[str]:
    """Word the rules, with ids that tell them from all the standing ones."""
    ids = short_ids(rule.id for rule in standing)
    return [
        rule_lines.line(rule, ids[rule.id], later.get(rule.id, ()), workspace.author)
        for rule in rules
    ]


def _file(workspace: Workspace, digest: Digest, given: Json, budget: int) -> Reply:
    prompts = digest.prompts()
    entries, superseded = file_learnt.checked(workspace, prompts, given.get("notes", ()))
    retired = file_learnt.named(workspace, [*given.get("resolve", ()), *superseded])
    # Only what the agent was shown is reviewed, and not what the user has typed since.
    shown = workspace.learnt.shown_to(workspace.caller)
    if shown is None:  # a sandbox could not note it
        only_retires = retired and not entries
        shown = set() if only_retires else _page(workspace, digest, budget).shown
    saved = {entry.id for entry in file_learnt.file(workspace, entries, retired)}
    with suppress(OnwardError):  # then they are only shown again
        workspace.learnt.mark_reviewed(workspace.caller, shown)

    standing = _standing(workspace)
    learnt = [rule for rule in standing if rule.id in saved]
    later = standing_rules.later_words(workspace, learnt, digest)
    lines = [f"Saved: {line}" for line in _lines(workspace, learnt, standing, later)]
    lines += [f"Retired: {clip(entry.text, 300)} ({entry.id})" for entry in retired]
    lines.append(f"Reviewed {count(len(shown), 'message')}.")
    if later:
        lines.append(CONTESTED)
    if len(standing) > DOZEN:
        lines.append(f"{len(standing)} rules stand now. Retire some: a start has room for a dozen.")
    if left := len({prompt.id for prompt in prompts} - workspace.learnt.reviewed()):
        lines.append(f"{count(left, 'message')} can still be reviewed: `onward learn` shows them.")
    lines.append(
        "In the end, tell the user what you saved for them, and that `onward rules` lists it."
    )
    data = {
        "notes": [rule.id for rule in learnt],
        "resolved": [entry.id for entry in retired],
        "reviewed": len(shown),
    }
    return Reply("\n".join(lines), data)
