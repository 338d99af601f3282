"""Word a task for a reviewer: no ids, no talk, and nothing unverified stated as fact."""

import re
from collections.abc import Iterator, Sequence

from onward.base.text import code, listing, one_line, sentence
from onward.brief.wording import change
from onward.language import command_outcomes
from onward.model import Entry, Outcome
from onward.repo.history import Work
from onward.verify import anchors, checks
from onward.verify.review import Review

MOST_FILES = 40
LEFT = {"step": "", "next": "", "blocker": "Blocked: ", "assumption": "Not verified: "}


def body(review: Review, commits: Sequence[Work], uncommitted: Sequence[str]) -> str:
    task = review.task
    own = [entry for entry in task.open_entries() if entry.source != "suggestion"]
    limits = {"Done when": task.done_when, "Not in scope": task.out_of_scope}
    goal = [_text(task.goal), *(f"{k}: {_text(text)}" for k, text in limits.items() if text)]
    paths = sorted({path for commit in commits for path in commit.paths})
    files = {"Files": paths, "Not committed yet": uncommitted}
    left = [e for e in review.entries if e.kind in LEFT and e.id not in review.shared]
    own = [_placed(entry, review) for entry in own]
    left = [_placed(entry, review) for entry in left]
    sections = {
        "Changes": [
            *(f"{_text(commit.subject)} ({commit.commit})" for commit in commits),
            *(f"{label}: {_paths(named)}" for label, named in files.items() if named),
        ],
        "Decisions": [_reasoned(entry) for entry in own if entry.kind == "decision"],
        "Tried and rejected": [_reasoned(entry) for entry in own if entry.kind == "dead-end"],
        "Tests": list(_tests(review, [*paths, *uncommitted])) or ["No run is on record."],
        "What is left": [
            *dict.fromkeys(map(_left, left)),
            *(
                f"Dropped: {_text(e.text)}"
                for e in task.entries
                if e.kind == "step" and e.is_cancelled
            ),
        ],
    }
    parts = ["\n\n".join(map(sentence, goal))]
    parts += ["\n- ".join([f"## {title}\n", *items]) for title, items in sections.items() if items]
    return "\n\n".join(parts) + "\n"


def _left(entry: Entry) -> str:
    text = LEFT[entry.kind] + _text(entry.text)
    return f"Suggested: {text}" if entry.source == "suggestion" else text


def _placed(entry: Entry, review: Review) -> Entry:
    """Return the entry with the places that it names as they are now."""
    for seen in review.sightings.get(entry.id, ()):
        if seen.anchor.mention and (seen.state == "moved" or seen.path != seen.anchor.path):
            now = anchors.name(seen.anchor._replace(path=seen.path, start=seen.start, end=seen.end))
            entry = entry._replace(text=entry.text.replace(seen.anchor.mention, now))
    return entry


def _reasoned(entry: Entry) -> str:
    """Word an entry with its reason, which is the agent's view unless a user or tool gave it."""
    label = "Why" if entry.source in ("user", "tool") else "Why, in the agent's view"
    details = {label: entry.why, "Evidence": entry.evidence}
    parts = [_text(entry.text), *(f"{k}: {_text(text)}" for k, text in details.items() if text)]
    return " ".join(map(sentence, parts))


def _tests(review: Review, changed: Sequence[str]) -> Iterator[str]:
    kept = checks.with_own_tests([status.check for status in review.checks], changed)
    for at, (check, is_current, _) in enumerate(review.checks):
        if check.date and (check in kept or (not at and check.tests)):
            result = _text(command_outcomes.describe(check.outcome))
            if check.before != Outcome():
                before = _text(command_outcomes.describe(check.before))
                result = f"{before} at the start, and {result} now"
            failing = check.outcome.failing
            parts = [f"{code(one_line(check.command))}: {result}"]
            if failing:
                parts.append(f"Failing: {_paths(failing)}")
            parts.append(_text(change(check)))
            if not is_current:
                parts.append("The code has changed since that run")
            yield " ".join(map(sentence, filter(None, parts)))


def _paths(paths: Sequence[str]) -> str:
    return listing([code(one_line(path)) for path in paths], MOST_FILES)


def _text(text: str) -> str:
    """Code spans stay. Nothing else may become markup, mention a person or start a block."""
    parts = re.split(r"(`[^`]+`)", one_line(text))
    signs = r"[\\`*<\[\]~|&]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)]"
    parts[::2] = [
        re.sub(r"(?<!\w)@[\w/-]+", lambda name: code(name[0]), re.sub(signs, r"\\\g<0>", part))
        for part in parts[::2]
    ]
    return "".join(parts)
