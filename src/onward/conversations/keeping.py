"""What is kept of a turn: all of the latest ones, little of the others, and nothing unredacted."""

from collections import deque
from collections.abc import Iterator, Sequence

from onward.base import dates
from onward.base.redact import Scrub, printable
from onward.base.text import clip, ends
from onward.conversations.turns import (
    MESSAGE,
    POINTS,
    SUMMED_NEXT,
    SUMMED_NOW,
    CheckRun,
    Edit,
    Remark,
    ShellCommand,
    Step,
    Turn,
)
from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import meaning, outcomes, replies, shell
from onward.model import Said, derived_id

WHOLE_TURNS = 40
MOST_COMMANDS = 300
MOST_RUNS = 90
MOST_MESSAGES = 200  # searched for findings
KEPT_MESSAGES = 3  # of a turn, as of its findings
MAX_PROMPT = 20_000
MAX_TEXT = 6_000
MAX_OPENING = 1_000
UNTOLD = "untold"  # the ending after a reply that may or may not have been the last
SUMMARY = "summary"  # a whole one, of which only two parts are kept

RunKey = tuple[int, str, str, str]  # turn, folder, command, branch
RawRun = tuple[str, shell.Checking, int | None, str]  # date, check, exit code, output


def cut(text: str) -> str:
    return text if len(text) <= 2 * MAX_PROMPT else f"{text[:MAX_PROMPT]}\n{text[-MAX_PROMPT:]}"


class Draft:
    """A turn while it is being read."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.number, self.ending, self.worked = turn.number, turn.ending, turn.worked
        self.has_called = bool(turn.commands)
        self.remarks, self.last = list(turn.remarks), turn.remark(MESSAGE)
        self.edits = {edit.path: edit.date for edit in turn.edits}
        self.plan: tuple[Step, ...] | None = turn.plan if turn.has_plan else None

    def done(self) -> Turn:
        is_new = self.last.text and self.last not in self.remarks
        return self._turn._replace(
            ending=self.ending,
            worked=self.worked,
            remarks=(*self.remarks, self.last) if is_new else tuple(self.remarks),
            edits=tuple(sorted(map(Edit._make, zip(self.edits.values(), self.edits, strict=True)))),
            has_plan=self.plan is not None,
            plan=self.plan or (),
        )


class Log:
    """The latest of what is too plentiful to keep for every turn, each with its turn's number."""

    def __init__(self) -> None:
        self.messages: deque[tuple[int, Remark]] = deque(maxlen=MOST_MESSAGES)
        self.commands: deque[tuple[int, str, str, int | None]] = deque(maxlen=MOST_COMMANDS)
        self.runs: dict[RunKey, RawRun] = {}
        self.taken_back: list[Said] = []

    def ran(self, key: RunKey, run: RawRun) -> None:
        self.runs.pop(key, None)
        self.runs[key] = run
        if len(self.runs) > MOST_RUNS:
            del self.runs[next(iter(self.runs))]

    def forget(self, first: int) -> None:
        for records in (self.messages, self.commands):
            while records and records[-1][0] >= first:
                records.pop()
        self.runs = {key: run for key, run in self.runs.items() if key[0] < first}


def thin(turns: list[Turn], start: int) -> int:
    """Leave older turns their prompt and what no later one repeats. Returns how far that went."""
    end = max(len(turns) - WHOLE_TURNS, start)
    paths: set[str] = set()
    has_plan = False
    for at in reversed(range(start, end)):
        turn = turns[at]
        edits = tuple([edit for edit in turn.edits if edit.path not in paths])
        paths.update([edit.path for edit in edits])
        plan = () if has_plan else turn.plan
        turns[at] = turn._replace(remarks=(), edits=edits, plan=plan, has_plan=bool(plan))
        has_plan = has_plan or turn.has_plan
    return end


class Keeper:
    """Makes what was read fit to be stored."""

    def __init__(self, scrub: Scrub, conversation: str, is_dated: bool) -> None:
        self._scrub, self._conversation, self._is_dated = scrub, conversation, is_dated
        self.date = dates.normalised

    def turns(self, turns: Sequence[Turn], settled: int, log: Log) -> tuple[Turn, ...]:
        """Those from `settled` on hold new text, and get their share of the log."""
        messages: dict[int, list[Remark]] = {}
        commands: dict[int, list[ShellCommand]] = {}
        runs: dict[int, list[CheckRun]] = {}
        for number, message in log.messages:
            messages.setdefault(number, []).append(message)
        for number, date, text, code in log.commands:
            command = ShellCommand(self.date(date), clip(self._scrub(text), 500), code)
            commands.setdefault(number, []).append(command)
        for key, raw in log.runs.items():
            runs.setdefault(key[0], []).extend(self._run(key, raw))
        kept = list(turns[:settled])
        for turn in turns[settled:]:
            number, scrub = turn.number, self._scrub
            remarks = self._remarks(turn.remarks, messages.get(number, [])) if turn.remarks else ()
            latest = {
                (r.folder, r.command, r.branch): r for r in (*turn.runs, *runs.get(number, ()))
            }
            is_untold = turn.ending == UNTOLD and turn is not turns[-1]  # whose end may yet come
            kept.append(
                turn._replace(
                    said=self.said(turn.said, number),
                    ending=guessed_ending(turn) if is_untold else turn.ending,
                    remarks=remarks,
                    edits=tuple([Edit(self.date(date), scrub(path)) for date, path in turn.edits]),
                    commands=(*turn.commands, *commands.get(number, ())),
                    runs=tuple(latest.values()),
                    plan=tuple(
                        [s._replace(date=self.date(s.date), text=scrub(s.text)) for s in turn.plan]
                    ),
                )
            )
        return _within_limits(kept)

    def said(self, said: Said, number: int = 0) -> Said:
        if said.id:
            return said
        text = ends(self._scrub(said.text).strip(), MAX_PROMPT)
        when = said.date if self._is_dated else f"{self._conversation} {number - 1}"
        # A fork repeats its parent's prompts, and the same date and text give the same id.
        return said._replace(
            id=derived_id(when, text),
            date=self.date(said.date),
            text=text,
            asked=said.asked and clip(self._scrub(said.asked), 300),
            conversation=self._conversation,
        )

    def _remarks(self, own: Sequence[Remark], new: Sequence[Remark]) -> tuple[Remark, ...]:
        remarks = [*(each for each in own if each not in new), *new]
        messages = [each for each in remarks if each.kind == MESSAGE]
        lists = [each for each in messages[:-KEPT_MESSAGES] if replies.is_list(each.text)]
        kinds: dict[str, list[Remark]] = {MESSAGE: messages}
        for remark in (*remarks, *(each._replace(kind=POINTS) for each in lists[-1:])):
            for each in self._parts(remark, is_new=remark in new):
                kinds.setdefault(each.kind, []).append(each)
        kept = (
            Remark(self.date(date), ends(self._scrub(text.strip()), MAX_TEXT), kind)
            for kind, found in kinds.items()
            for date, text, _ in found[-1 if kind == POINTS else -KEPT_MESSAGES :]
        )
        return tuple(sorted(kept, key=lambda remark: remark.date))

    def _parts(self, remark: Remark, *, is_new: bool) -> Iterator[Remark]:
        if remark.kind == SUMMARY:
            for kind, cue in ((SUMMED_NOW, "about now"), (SUMMED_NEXT, "about next")):
                if text := replies.part_of_summary(self._scrub(remark.text), cue):
                    yield Remark(remark.date, text, kind)
        elif remark.kind != MESSAGE:
            yield remark
        elif is_new and any(replies.findings(remark.text[:MAX_TEXT])):
            for kind, text in replies.findings(self._scrub(remark.text)[:MAX_TEXT]):
                yield Remark(remark.date, clip(text, 300), kind)

    def _run(self, key: RunKey, raw: RawRun) -> Iterator[CheckRun]:
        (_, folder, command, branch), (date, check, code, output) = key, raw
        outcome = outcomes.read_outcome(output, code if check.own_status else None, self._scrub)
        tests = check.kind == "tests" or outcome.passed is not None
        if outcome.passed is None and outcome.exit_code != 0:
            outcome = outcome._replace(line=outcomes.most_telling_line(output, self._scrub))
        if tests or check.kind == "build":
            command, branch = self._scrub(command), self._scrub(branch)
            yield CheckRun(self.date(date), command, printable(folder), tests, outcome, branch)


def guessed_ending(turn: Turn, *, is_doubted: bool = False) -> str:
    """By its last words. `is_doubted` where the host would have marked an end."""
    words = turn.remark(MESSAGE).text[-1000:]
    last = "".join(replies.statements(words)[-1:])
    hints = is_doubted and (meaning.mentions(last, "intent") or meaning.orders_change(last))
    is_hinted = hints and not (replies.offer(words) or replies.claim(last)[0])
    return CUT_OFF if is_hinted or replies.announces(words) else FINISHED


def _within_limits(turns: list[Turn]) -> tuple[Turn, ...]:
    commands, runs = MOST_COMMANDS, MOST_RUNS
    for at in reversed(range(len(turns))):
        turn = turns[at]
        if len(turn.commands) > commands or len(turn.runs) > runs:
            turns[at] = turn = turn._replace(
                commands=turn.commands[max(len(turn.commands) - commands, 0) :],
                runs=turn.runs[max(len(turn.runs) - runs, 0) :],
            )
        commands, runs = commands - len(turn.commands), runs - len(turn.runs)
    return tuple(turns)
