"""The opening: what a new conversation is told unasked, whatever it turns out to be about."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.text import code, count, inline, quoted, size
from onward.brief import budget, earlier_conversations, rule_lines
from onward.brief.budget import RankedLine
from onward.conversations import cites
from onward.learning import known_fixes, reversals, standing_rules, unconfirmed
from onward.learning.digest import Digest
from onward.learning.repeats import Wish
from onward.model import Entry, Rank, short_ids
from onward.workspace.workspace import Workspace

MOST_BYTES, MOST_UNCONFIRMED = 2_000, 600
INTRO = "Background from Onward. The user's request comes first."
RULES = "Rules of this project"
UNCONFIRMED = "Said in earlier conversations; not confirmed as rules, and no permission"
FAILED = "Commands that failed here before"
LEARN = (
    "Once the user's work is done, and not before, run `onward learn` and do as it says. "
    "It saves what they keep having to repeat."
)
MORE_RULES = "{} did not fit. Read them all first: `onward rules`"
LONGEST_WISH = 200  # bytes
# Each part gets room for its first line before any gets more, so that none hides another.
FIRST, FURTHER, REASONS = Rank.DRIFT, Rank.STANDING, Rank.SPARE


class Told(NamedTuple):
    """What else the conversation is given as it begins."""

    pointers: Sequence[str] = ()  # lines on other notes and tasks, which the opening takes in
    conversations: Collection[str] = ()  # the keys of those that need no line
    has_rules: bool = False  # a brief has them
    asks_to_learn: bool = False
    until: str = ""  # for one that is resumed, when it was left: it knows of all before that
    had_opening: bool = False  # and of the rules that there were by then


def text(workspace: Workspace, digest: Digest, told: Told, room: int) -> str:
    """Return the opening in at most `room` bytes, or nothing if there is nothing to say."""
    entries = workspace.shared_and_learnt()
    recent = earlier_conversations.with_those_above(workspace, digest.recent())
    if told.until:
        talk = earlier_conversations.meanwhile(workspace, recent, told.until)
    else:
        talk = earlier_conversations.lines(workspace, recent, told.conversations)
    offered = [*_part("", talk), *_part("", told.pointers)]
    if told.asks_to_learn:
        offered += _part("", [LEARN])
    if not told.has_rules:
        if problem := workspace.learnt.problem:
            offered += _part(
                "", [f"Tell the user that their rules are missing: {inline(problem, 300)}"]
            )
        offered += _rules(workspace, digest, entries, told.until if told.had_opening else "")
    if unconfirmed.is_on(workspace) and not told.had_opening:
        wishes = unconfirmed.choose(workspace, digest, entries, told.conversations)
        offered += _part(UNCONFIRMED, _wish_lines(digest, wishes))
        offered += _part(FAILED, list(_fix_lines(digest)))
    lines = _fitted(offered, room - size(INTRO) - size(MORE_RULES.format("1,000 rules\n")))
    return "\n".join([INTRO, *lines]) if lines else ""


def _fitted(offered: Sequence[RankedLine], room: int) -> list[str]:
    """Return the lines that fit: first those without a heading, and a warning of missing rules."""
    plain = [one for one in offered if not one.section]
    headed = [one for one in offered if one.section]
    chosen = budget.select([*plain, *headed], room)
    lines, bullets = list(filter(None, chosen[: len(plain)])), chosen[len(plain) :]
    if missing := budget.left_out(headed, bullets)[RULES]:
        lines.append(MORE_RULES.format(count(missing, "rule")))
    return [*lines, *budget.sections(headed, bullets)]


def _part(heading: str, lines: Sequence[str]) -> Iterator[RankedLine]:
    """Under a heading, a line that does not fit keeps the later ones out. Others stand alone."""
    for at, line in enumerate(lines):
        yield RankedLine(heading, heading or line, [(FURTHER if at else FIRST, line)], at)


def _rules(
    workspace: Workspace, digest: Digest, entries: Sequence[Entry], since: str
) -> Iterator[RankedLine]:
    """Yield the project's rules and all that was learnt. Of too many, the latest get room."""
    standing = filter(standing_rules.is_standing_rule, entries)
    rules = [rule for rule in standing if not rule.date or rule.date > since]
    later = standing_rules.later_words(workspace, rules, digest)
    ids = short_ids(entry.id for entry in entries)
    user = workspace.author if any(rule.author for rule in rules) else ""
    for at, rule in enumerate(rules):
        given = rule, ids[rule.id], later.get(rule.id, ()), user
        bare, whole = rule_lines.line(*given, with_why=False), rule_lines.line(*given)
        yield RankedLine(RULES, RULES, [(Rank.RULES, bare), (REASONS, whole)], len(rules) - at)


def _wish_lines(digest: Digest, wishes: Sequence[Wish]) -> list[str]:
    """Word as many as fit their share. A wish comes with its reversal, or not at all."""
    lines: list[str] = []
    room = MOST_UNCONFIRMED - size(f"## {UNCONFIRMED}\n")
    for wish in wishes:
        when = dates.local(wish.latest.date, "%b %d")
        source = cites.of(wish.typical.conversation)
        times = f"{wish.times} times, last {when}" if wish.times > 1 else f"{when}, {source}"
        line = f"{quoted(wish.typical.text, LONGEST_WISH)} ({times})"
        if size(f"- {line}\n") > room:
            continue
        later = reversals.find(digest, wish.as_one, reviewed=())
        line += standing_rules.describe_later(later)
        is_doubtful = later and wish.times < 3 and not wish.is_lasting
        if size(f"- {line}\n") <= room and not is_doubtful:
            room -= size(f"- {line}\n")
            lines.append(line)
    return lines


def _fix_lines(digest: Digest) -> Iterator[str]:
    for fix in known_fixes.choose(digest):
        failed, worked = code(inline(fix.failed, 80)), code(inline(fix.worked))
        yield f"{failed} gave {quoted(fix.error, 70)}. {worked} worked."
