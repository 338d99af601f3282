"""Word what a conversation adds to a brief: the user's words, where it stopped, and its history."""

from collections.abc import Iterator, Sequence

from onward.base import dates
from onward.base.text import code, ends, inline, listing, one_line, quoted, sentence, size
from onward.brief import conversation_state, quoting
from onward.brief.budget import RankedLine
from onward.brief.choose import Choice, Past
from onward.brief.wording import Wording
from onward.conversations import cites, episodes, open_requests
from onward.conversations.episodes import Episode, Move
from onward.conversations.turn_types import DEAD_END, SUMMARY, Conversation
from onward.language import agent_messages, shell, user_prompts
from onward.model import Rank, Said

FIRST_RULES = 8  # older ones wait until the agent's last words have their place
LATEST_PAST = 2
MOST_WISHES = 6
MOST_PAST = 100
# Bytes that are shown at first, and if there is room to spare.
LINE, REQUEST, MESSAGE, MORE = 110, 350, 600, 1500


def bullets(choice: Choice, wording: Wording, above: str) -> Iterator[RankedLine]:
    """What the five lines hold word for word, `above`, is not said again."""
    task, given = choice.review.task, choice.review.given
    section = "Where it stopped"
    if task.name:
        since = "the last checkpoint" if task.checkpoint.date else "the start"
        section = f"Since {since} · {quoting.ending(given.activity.recent, given.reader)}"
    yield from _unfiled(choice, wording, section) if task.name else _rules(choice, above)
    if episode := choice.episode:
        for at, move in enumerate(() if task.name else choice.steering):
            if (text := quoting.prompt(move, REQUEST)) not in above:
                label = "User chose" if move.turn.said.choice else "User also said"
                yield RankedLine(
                    section, "user message", [(Rank.INSTRUCTIONS, f"{label}: {text}")], -at
                )
        yield from _background(choice, episode, section, above)
        yield from _work(choice, episode, section)
        yield from _remarks(choice, section, above)
        yield from _plan(episode)


def _rules(choice: Choice, above: str) -> Iterator[RankedLine]:
    on_the_way = {move.turn.said.id for move in choice.steering}
    others = (said for said in choice.standing if said.id not in on_the_way)
    every = [
        rule for said in reversed(list(others)) for rule in reversed(user_prompts.rules(said.text))
    ]
    rules = [rule for rule in dict.fromkeys(every) if inline(rule) not in above]
    for age, rule in reversed(list(enumerate(rules))):
        rank = Rank.INSTRUCTIONS if age < FIRST_RULES else Rank.REQUESTS
        yield RankedLine(
            "Rules that the user gave, oldest first", "user's rule", [(rank, quoted(rule))], age
        )


def _unfiled(choice: Choice, wording: Wording, section: str) -> Iterator[RankedLine]:
    fresh = {said.id for said in choice.review.given.activity.recent.prompts}
    for age, said in zip(range(len(choice.standing), 0, -1), choice.standing, strict=True):
        is_first = open_requests.is_lasting(said) or age == 1
        rank = Rank.INSTRUCTIONS if is_first else Rank.REQUESTS if said.id in fresh else Rank.AGED
        lines = [
            (each, f"{_said(said, limit)} (at {dates.clock(said.date)}; id {wording.ids[said.id]})")
            for each, limit in ((rank, REQUEST), (Rank.AGED, MORE))
        ]
        yield RankedLine(
            section if said.id in fresh else "Said earlier", "user message", lines, age
        )


def _said(said: Said, limit: int) -> str:
    """Of a request that has been dealt with, only the rules still hold."""
    rules = " ".join(user_prompts.rules(said.text)) if said.answered else ""
    text = quoted(quoting.gist(rules or said.text, limit))
    reply = f", in reply to {quoted(said.asked)}" if said.asked and not rules else ""
    return f"User {'chose' if said.choice else 'said'}, not yet filed: {text}{reply}"


def _digests(
    label: str, text: str, first: int = MESSAGE, *, is_plan: bool = False
) -> list[tuple[Rank, str]]:
    """A message comes to its point at the end, and a plan at the start."""
    shorten = agent_messages.beginning if is_plan else agent_messages.digest
    sizes = ((Rank.RECENT, first), (Rank.SPARE, max(first, 1000)), (Rank.LAST, 3 * MORE))
    return [(rank, f"{label}: {quoted(shorten(text, limit))}") for rank, limit in sizes]


def _background(choice: Choice, episode: Episode, section: str, above: str) -> Iterator[RankedLine]:
    plan = episode.approved_plan if episode.state != episodes.DONE else ""
    texts = {
        "The plan that the user approved": plan if "\n" in plan else "",
        "Points that the agent listed": choice.points,
        "The agent's message that the user was answering": choice.answered,
        "The agent's summary of the work so far, unverified": agent_messages.part_of_summary(
            episode.turns[-1].remark(SUMMARY).text, "about now"
        ),
    }
    for label, text in texts.items():
        if text and inline(agent_messages.digest(text, MORE)) not in above:
            # Until the agent has begun, nothing else tells what is to be done.
            room = MORE if text is plan else 900 if text is choice.answered else MESSAGE
            lines = _digests(
                label, text, MESSAGE if choice.messages else room, is_plan=text is plan
            )
            yield RankedLine(section, "agent message", lines, 2)


def _edited(paths: Sequence[str], first: Rank, most: int) -> list[tuple[Rank, str]]:
    sizes = ((first, most), (Rank.SPARE, 2 * most), (Rank.LAST, 100))
    return [(rank, f"Edited {inline(listing(paths, number))}") for rank, number in sizes]


def _files(choice: Choice) -> tuple[list[str], list[str]]:
    """Those of the present episode, and the others; the latest first."""
    every = [edit.path for edit in reversed(choice.review.given.activity.recent.edits)]
    if choice.review.task.name or not choice.episode:
        return every, []
    own = {edit.path for turn in choice.episode.turns for edit in turn.edits}
    return [path for path in every if path in own], [path for path in every if path not in own]


def _work(choice: Choice, episode: Episode, section: str) -> Iterator[RankedLine]:
    if paths := _files(choice)[0]:
        yield RankedLine(section, "edit list", _edited(paths, Rank.RECENT, 10))
    commands = [each for turn in episode.turns for each in turn.commands]
    spoke = max(episode.last_words.date, choice.review.task.checkpoint.date)
    unspoken = [c for c in commands if c.date > spoke and not (c.unfinished or _is_idle(c.text))]
    if unspoken and episode.state == episodes.OPEN:
        failed = ("" if not c.exit_code else " (failed)" for c in unspoken[-3:])
        ran = (
            code(inline(c.text, 80)) + mark for c, mark in zip(unspoken[-3:], failed, strict=True)
        )
        yield RankedLine(section, "command", [(Rank.REQUESTS, f"Last ran {', then '.join(ran)}")])
    for command in commands[-1:] if episode.state == episodes.OPEN else ():
        if command.unfinished and not (command.is_detached or _is_idle(command.text)):
            text = f"Began {code(inline(command.text, 150))}; its outcome is unknown"
            yield RankedLine(section, "command", [(Rank.RECENT, text)])
    if paths := [edit.path for edit in episode.turns[-1].begun]:
        text = f"Began an edit of {inline(listing(paths, 5))}; its outcome is unknown"
        yield RankedLine(section, "edit list", [(Rank.RECENT, text)])


def _is_idle(command: str) -> bool:
    return shell.only_reads(shell.without_onward(command))


def _remarks(choice: Choice, section: str, above: str) -> Iterator[RankedLine]:
    said = " ".join(one_line(agent_messages.prose(message.text)) for message in choice.messages)
    for age, finding in enumerate(choice.findings):
        if finding.text not in said:
            label = "a dead end" if finding.kind == DEAD_END else "a decision"
            text = f"Agent on {label}, unverified: {quoted(finding.text)}"
            yield RankedLine(section, "agent remark", [(Rank.DEAD_ENDS, text)], -age)
    texts = [message.text for message in choice.messages if message.text != choice.points]
    if not texts:
        return
    *before, last = texts
    if size(last) > MESSAGE - LINE:
        yield RankedLine(
            section, "agent remark", _digests("Agent's last words, unverified", last), 1
        )
        return
    # Short messages between tool calls make sense only together. What Next quotes is left off.
    own, quote = agent_messages.statements(last), choice.action.intent or choice.action.text
    while own and own[-1] in quote and inline(own[-1]) in above:
        own.pop()
    parts = [
        *(agent_messages.digest(text, REQUEST) for text in before),
        *filter(None, [" ".join(own)]),
    ]
    while len(parts) > 1 and size(" ".join(parts)) > MESSAGE - LINE:
        parts.pop(0)
    if parts:
        rest = " (they go on as Next quotes them)" if own != agent_messages.statements(last) else ""
        text = f"Agent's last words, unverified: {quoted(' '.join(parts))}{rest}"
        yield RankedLine(section, "agent remark", [(Rank.RECENT, text)], 1)


def _plan(episode: Episode) -> Iterator[RankedLine]:
    if episode.state == episodes.DONE:
        return
    for at, step in enumerate(episode.plan):
        section = f"The agent's own plan, as of {dates.clock(episode.plan[-1].date)}"
        mark = {"completed": "done: ", "in_progress": "in progress: "}.get(step.status, "to do: ")
        rank = Rank.SPARE if step.status == "completed" else Rank.RECENT if at < 15 else Rank.STEPS
        yield RankedLine(section, "planned step", [(rank, mark + inline(step.text, 200))], 2 + at)


def history(choice: Choice) -> Iterator[RankedLine]:
    since = " since the notes" * bool(choice.review.task.name)
    section = f"Earlier requests{since} (history: `onward read ID:TURN`)"
    every = [*choice.history[:1], *choice.history[1:][-MOST_PAST:]]
    wanted = [wish for past in every for wish in past.wishes][-MOST_WISHES:]
    for age, past in zip(range(len(every), 0, -1), every, strict=True):
        wishes = [wish for wish in past.wishes if wish in wanted]
        is_first = age <= LATEST_PAST or past is every[0]
        rank = Rank.REQUESTS if is_first else Rank.DECISIONS if wishes else Rank.SPARE
        outcome = past.outcome if age == 1 and not choice.answered else ""
        root, later = past.moves[0], past.moves[1:]
        first = [quoting.prompt(root, LINE)] * (is_first or not wishes)
        first += [quoted(ends(w, LINE + 50)) for w in wishes if w[:30] not in "".join(first)]
        fuller = [_line(move, LINE) for move in (root, *later[-5:])]
        lines = [
            (rank, _past(first, past, outcome)),
            (
                Rank.SPARE,
                _past(max(first, fuller, key=lambda said: len("".join(said))), past, outcome),
            ),
            (
                Rank.LAST,
                _past([quoting.prompt(move, REQUEST) for move in past.moves], past, past.outcome),
            ),
        ]
        yield RankedLine(section, "earlier request", lines, 0 if past is every[0] else age)
    if paths := _files(choice)[1]:
        way = " (`onward recall --at PATH`)"
        lines = [(rank, text + way) for rank, text in _edited(paths, Rank.REQUESTS, 4)]
        yield RankedLine(section, "edit list", lines, -1)


def _line(move: Move, limit: int) -> str:
    wishes = user_prompts.wishes(move.text)[-2:]
    return (
        quoted(" … ".join(ends(each, limit + 50) for each in wishes))
        if wishes and size(move.text) > limit
        else quoting.prompt(move, limit)
    )


def _past(said: Sequence[str], past: Past, outcome: str) -> str:
    text = ", then ".join(said) + (", left unfinished" if past.is_unfinished else "")
    if outcome:
        text = f"{sentence(text)} The agent answered: {quoted(agent_messages.digest(outcome, 260))}"
    return f"{text} ({quoting.cite(past.moves[0].turn, past.moves[-1].turn)})"


def earlier_conversations(earlier: Sequence[Conversation]) -> Iterator[RankedLine]:
    for age, conversation in enumerate(reversed(earlier)):
        id = inline(cites.short(conversation.key.partition(":")[2]))
        about = quoted(conversation_state.about(conversation, LINE))
        text = f"{quoting.ending(conversation)}, was last on {about} ({id})"
        rules = [rule for said in conversation.prompts for rule in user_prompts.rules(said.text)][
            -3:
        ]
        text += "".join(f" Rule: {quoted(rule)}" for rule in rules if rule not in text)
        section = "Earlier conversations here (`onward resume --from ID` picks one up)"
        yield RankedLine(section, "earlier conversation", [(Rank.CONTEXT, text)], age)
