"""Find the commands of a conversation that failed, and then worked in another form."""

from collections.abc import Iterator, Sequence

from onward.base.text import clip
from onward.conversations.turn_types import COMMAND, EDIT, Conversation, ToolCall, Turn
from onward.language import command_forms, command_outcomes, shell
from onward.learning.digest import Fix

MOST_CALLS_BETWEEN = 8
LONGEST_STEP = 160  # bytes; a longer one is of no use cut short
ROOT = "<work tree>"  # for its path, since the next conversation may be in another


def in_turns(conversation: Conversation, turns: Sequence[Turn]) -> Iterator[Fix]:
    for turn in turns:
        calls = [p for p in turn.parts if isinstance(p, ToolCall) and p.kind in (COMMAND, EDIT)]
        for at, call in enumerate(calls):
            failure = command_forms.failure(call.text, call.error) if call.error else None
            if not failure:
                continue
            failed = command_forms.shown(failure.step)
            worked = _form_that_worked(failure, calls[at + 1 : at + 1 + MOST_CALLS_BETWEEN])
            if cwd := conversation.cwd.rstrip("/"):
                failed, worked = failed.replace(cwd, ROOT), worked.replace(cwd, ROOT)
            if worked and clip(worked, LONGEST_STEP) == worked:
                place = conversation.key, turn.number, call.date
                yield Fix(*place, failure.cause, clip(failed, LONGEST_STEP), call.error, worked)


def _form_that_worked(failure: command_forms.Failure, following: Sequence[ToolCall]) -> str:
    for call in following:
        if call.kind == EDIT:
            if not failure.is_misuse:
                break  # the edit may be what mended it
        elif _has_worked(call, failure) and (form := command_forms.other_form(failure, call.text)):
            return form
    return ""


def _has_worked(call: ToolCall, failure: command_forms.Failure) -> bool:
    """Behind a pipe, only a misuse would have shown as an error."""
    if call.exit_code != 0 or call.error:
        return False
    has_passed = call.run is not None and command_outcomes.has_passed(call.run.outcome)
    return failure.is_misuse or has_passed or shell.has_own_status(call.text)
