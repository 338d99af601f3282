"""Word the work in hand for the five lines: what it is for, how far it got, and what comes next."""

import re
from collections.abc import Sequence

from onward.base.text import (
    code,
    count,
    ends,
    inline,
    listing,
    quoted,
    sentence,
    size,
)
from onward.conversations import subagents, work_in_hand
from onward.conversations.requests import DONE, WAITING, Request
from onward.conversations.turn_types import (
    COMMAND,
    EDIT,
    EDIT_ELSEWHERE,
    MESSAGE,
    PROPOSED,
    READ,
    RECAP,
    Remark,
    ToolCall,
    Turn,
)
from onward.conversations.work_in_hand import Goal
from onward.hosts.events import FINISHED, INTERRUPTED
from onward.language import agent_messages, meaning, shell, user_prompts

LINE, QUOTE = 340, 250  # bytes
FIRST_WORDS = 11  # by which Next refers to what Goal quotes


def goal(requests: Sequence[Request]) -> str:
    """Say what the work is for, or that it is finished."""
    request, named = requests[-1], work_in_hand.goal(requests)
    lead = "none open. " if request.state == DONE else ""
    if recap := _recap(request)[0]:
        return f"{lead}By the agent's own recap: {quoted(recap, QUOTE)}"
    if not lead:
        return name(named)
    lead += "The last request was answered: "
    if named.prompt:
        named = named._replace(naming="")
    return lead + name(named, LINE - len(lead), is_quoted=True)


def name(named: Goal, limit: int = LINE, *, is_quoted: bool = False) -> str:
    """Join the parts that name the work. The longest ones are cut until all fit."""
    parts = [
        ("{} (a plan that the user approved)", named.plan),
        ('"{}"' if is_quoted or named.subject else "{}", named.prompt),
        (', in reply to "{}"', named.subject),
        (' · The agent began: "{}"', named.naming),
        (' · Then the user said "{}"', named.latest),
        (', in reply to "{}"', named.latest_subject),
    ]
    forms = "".join(form for form, text in parts if text).removeprefix(" · ")
    texts = [text for _, text in parts if text]
    room = limit - size(forms)
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: size(texts[at]))):
        share = room // (len(texts) - done)
        if texts[at] in (named.subject, named.latest_subject):  # which ends with what was agreed to
            texts[at] = inline(ends(texts[at], share))
        else:
            texts[at] = inline(user_prompts.shortened(texts[at], share))
        room -= size(texts[at])
    return forms.format(*texts) or "not known: the transcript holds no request."


def so_far(requests: Sequence[Request]) -> list[str]:
    """Return sentences on how far the work got, without their stops."""
    request, parts = work_in_hand.whole(requests), []
    if edited := _edited(request):
        parts.append(edited)
    if not request.last.parts and request.state != DONE:
        parts.append("The agent had not begun on the user's last message")
    ended_early = (subagents.UNFINISHED, subagents.STOPPED)
    unfinished = [one for one in subagents.of_turns(requests[-1].turns) if one.state in ended_early]
    if unfinished and requests[-1].state != DONE:
        names = listing([quoted(one.name, 60) for one in unfinished], 2)
        parts.append(f"{count(len(unfinished), 'subagent')} had not finished: {names}")
    return parts


def _edited(request: Request) -> str:
    edits = [call for turn in request.turns for call in turn.calls(EDIT) if not call.unfinished]
    if not edits:
        return ""
    paths, last = {edit.text for edit in edits}, inline(edits[-1].text.rpartition("/")[2], 80)
    files = last if len(paths) == 1 else f"{count(len(paths), 'file')}, last {last}"
    commands = [call for turn in request.turns for call in turn.commands if call.exit_code == 0]
    if any(shell.commits(call.text) and call.date >= edits[-1].date for call in commands):
        # Not "committed": a pipe can hide that a hook refused the commit.
        return f"The agent edited {files}, and then ran `git commit`"
    return f"The agent edited {files}"


def action(requests: Sequence[Request]) -> str:
    """Say what is to be done next."""
    request, named = requests[-1], work_in_hand.goal(requests)
    if request.last.ending == FINISHED:
        return _after_answer(request, named)
    # Only what followed the user's last wish can say how to go on.
    wishes = [at for at, turn in enumerate(request.turns) if _asks_for_more(turn.said.text)]
    since = Request(request.turns[max(wishes, default=0) :])
    words = since.last_words if wishes else _last_words(requests)
    if words.date < request.approved_plan.date:
        words = Remark()
    if words.text and request.last.ending == INTERRUPTED:
        lead = "The user interrupted the agent, and has not said why. It had said"
        return f"{lead}: {_quote(words, named)}"
    if step := _open_step(since if wishes else work_in_hand.whole(requests), words, named):
        return step
    if waiting_for := [
        one for one in since.unfinished_subagents if one.parts[0].date >= words.date
    ]:
        return _finish_errand(waiting_for[-1].name)
    did = _last_call(request.last, words)
    if words.text:
        lead = f"It last {did}, after saying:" if did else "It said:"
        lead = f"Go on where the agent stopped. {lead} "
        return lead + _quote(words, named, min(QUOTE, LINE - size(lead)))
    text = _take_up(request, named)
    longer = f"{sentence(text)} The agent last {did}."
    return longer if did and size(longer) <= LINE else text


def _open_step(request: Request, words: Remark, named: Goal) -> str:
    """Word the last step in progress, or else the first that is not done, if there is one."""
    steps = [step for step in request.steps if step.status != "completed"]
    if not steps:
        return ""
    step = next((step for step in reversed(steps) if step.status == "in_progress"), steps[0])
    text = f"{sentence(inline(step.text, QUOTE // 2))} (from the agent's to-do list"
    if request.has_edits_after(step.date):
        return f"{text}, which later edits may have passed)"
    if words.date > step.date:
        return f"{text}) It last said: {_quote(words, named, QUOTE // 2)}"
    return f"{text})"


def _last_call(turn: Turn, message: Remark) -> str:
    """Word the agent's last edit, read or command after that message, if there is one."""
    for part in reversed(turn.parts):
        if part is message:
            break
        if part.subagent or not isinstance(part, ToolCall):
            continue
        if part.kind in (EDIT, EDIT_ELSEWHERE, READ):
            name = inline(part.text.rpartition("/")[2], 60)
            if part.kind == READ:
                return f"read {name}"
            return f"began to edit {name}" if part.unfinished else f"edited {name}"
        if part.kind == COMMAND and shell.without_onward(part.text).strip():
            outcome = " (failed)" if part.exit_code and not shell.only_reads(part.text) else ""
            if part.unfinished:
                outcome = " (outcome unknown)"
            return f"ran {code(inline(shell.gist(part.text), 80))}{outcome}"
    return ""


def _asks_for_more(prompt: str) -> bool:
    return bool(prompt) and not meaning.is_small_talk(prompt)


def _last_words(requests: Sequence[Request]) -> Remark:
    """Return the agent's last message. After a "continue", that is the one before an aside."""
    request = requests[-1]
    if not request.messages and len(requests) > 1 and meaning.is_nudge(request.prompt):
        return _before_question(requests[-2]) if requests[-2].is_held else Remark()
    return request.last_words


def _before_question(request: Request) -> Remark:
    said = [message for message in request.messages if message.date < request.last.said.date]
    return said[-1] if said else Remark()


def _take_up(request: Request, named: Goal) -> str:
    """Word the action where the agent has said nothing since the user did."""
    prompt = _first_words(user_prompts.typed(named.latest or named.prompt))
    subject = named.latest_subject if named.latest else named.subject
    if subject:
        work = _first_words(agent_messages.offered_work(subject))
        return f'Act on the user\'s reply "{prompt}" to the agent\'s "{work}"'
    if named.latest:
        earlier = _first_words(named.plan or user_prompts.typed(named.prompt))
        return f'Act on the user\'s message "{prompt}", which follows "{earlier}"'
    if named.plan:
        return f'Carry out the plan that the user approved, "{_first_words(named.plan)}".'
    if not prompt:
        return "not known."
    return f'{"Go on with" if request.worked else "Act on"} the user\'s message "{prompt}"'


def _after_answer(request: Request, named: Goal) -> str:
    """Word the action where the agent has ended its turn."""
    state, answer = request.state, request.last_words
    if next_step := _recap(request)[1]:
        return f"The agent's recap for the user says: {quoted(next_step, QUOTE)}"
    if state == WAITING and (plan := request.last.remark(PROPOSED).text):
        return f"Wait for the user to approve the plan {quoted(agent_messages.title(plan), QUOTE)}."
    if offer := agent_messages.offer(answer.text):
        return f"Wait for the user's answer to {quoted(ends(offer, QUOTE))}"
    if request.is_held:
        text = "The user stopped the work with a question, now answered."
        before = _before_question(request)
        return f"{text} It had got to: {_quote(before, named)}" if before.text else f"{text} Go on."
    if state == DONE:
        text = "Wait for the user's next request."
        return f"{text} The agent's answer ended: {_quote(answer, Goal())}" if answer.text else text
    if step := _open_step(request, Remark(), named):
        return step
    if not answer.text and (unfinished := request.unfinished_subagents):
        return _finish_errand(unfinished[-1].name)
    return f"Follow up on the agent's last answer: {_quote(answer, named)}"


def _finish_errand(errand: str) -> str:
    return f"Get the result of the subagent {quoted(errand, QUOTE)}, or finish its task."


def _recap(request: Request) -> tuple[str, str]:
    """Return the host's recap, unless the agent has gone on since: the state, and what is next."""
    recap = request.last.remark(RECAP)
    if request.last.ending != FINISHED or recap.date < request.last.remark(MESSAGE).date:
        return "", ""
    said = agent_messages.statements(recap.text)
    at = next((at for at, s in enumerate(said) if meaning.says(s, "more to come")), len(said))
    return " ".join(said[:at]), " ".join(said[at:])


def _quote(message: Remark, named: Goal, limit: int = QUOTE) -> str:
    """Quote the end of a message. What Goal has of it is only begun."""
    text = agent_messages.closing(message.text, limit)
    return quoted(text.replace(named.naming, _first_words(named.naming)))


def _first_words(text: str) -> str:
    words = list(re.finditer(r"[^\W_]+", text[:LINE]))
    if len(words) > FIRST_WORDS:
        text = text[: words[FIRST_WORDS].start()].rstrip() + "…"
    return inline(text, QUOTE // 2)
