"""Word an episode for the five lines: what it is for, how far it got, and what comes next."""

from onward.base.text import count, ends, inline, quoted, sentence
from onward.brief import quoting
from onward.brief.choose import Choice
from onward.conversations.episodes import DONE, QUESTION, REPLY, Episode, Move
from onward.conversations.goal_and_next import Action, ActionKind, Goal
from onward.language import shell

# Bytes.
REQUEST, SECOND, ACTION = 380, 260, 360
ACTIONS = {
    ActionKind.NOTHING: "Wait for the user's next request.",
    ActionKind.ANSWERED: "Wait for the user's next request. The agent's answer ended: {}",
    ActionKind.PLAN: "Carry out the plan that the user approved, {}.",
    ActionKind.INTENT: "Go on where the agent stopped. It said: {}",
    ActionKind.STOPPED: "The user interrupted the agent, and has not said why. It had said: {}",
    ActionKind.HELD: "The user stopped the work with a question, now answered. It had got to: {}",
    ActionKind.STATED: "Follow up on the agent's last answer: {}",
    ActionKind.ERRAND: "Get the result of the subagent {}, which had not reported back.",
    ActionKind.RECAP: "The agent's recap for the user says: {}",
    ActionKind.SUMMARY: "The agent's summary of its work says: {}",
    ActionKind.OFFER: "Wait for the user's answer. The agent's last message ended: {}",
    ActionKind.APPROVAL: "Wait for the user to approve the agent's plan {}.",
}


def goal(episode: Episode, chosen: Goal) -> str:
    if chosen.recap:
        done = "none open. " if episode.state == DONE else ""
        return f"{done}By the agent's own recap: {quoted(ends(chosen.recap, REQUEST))}"
    if episode.state != DONE:
        return name_of(chosen)
    moves = list(filter(None, (chosen.request, chosen.latest)))
    name = ", then ".join(quoting.prompt(move, REQUEST // len(moves)) for move in moves)
    name = name or quoted(chosen.plan or chosen.naming)
    return f"none open. The last request was answered: {name}"


def name_of(chosen: Goal, *, is_quoted: bool = False) -> str:
    limit = SECOND if chosen.request and (chosen.plan or chosen.latest) else REQUEST
    parts = [f"{inline(chosen.plan, SECOND)} (the agent's plan, approved by the user)"] * bool(
        chosen.plan
    )
    if chosen.request:
        text = inline(quoting.short(chosen.request.text, SECOND if chosen.naming else limit))
        parts.append(
            f'The user had asked: "{text}"' if parts else f'"{text}"' if is_quoted else text
        )
    if chosen.latest and chosen.request:
        parts.append(f"Then the user said {quoting.prompt(chosen.latest, limit)}")
    elif chosen.latest:
        parts.append(_answer(chosen.latest, SECOND if chosen.naming else REQUEST))
    if chosen.naming:
        parts.append(f"In the agent's words: {quoted(chosen.naming)}")
    *leading, last = parts or ["not known: the transcript holds no request."]
    return " ".join([*map(sentence, leading), last])


def _answer(move: Move, limit: int) -> str:
    if quoting.is_plain_yes(move):
        offer = quoted(ends(move.asked, limit))
        return f"what the agent proposed and the user approved with {quoted(move.text)}: {offer}"
    if quoting.is_nudge(move):
        return f"go on from the agent's words {quoted(ends(move.asked, limit))}"
    lead = (
        "act on the user's " if move.role == REPLY else "the user asked " * (move.role == QUESTION)
    )
    return lead + quoting.prompt(move, limit)


def so_far(choice: Choice, episode: Episode) -> list[str]:
    """Sentences, without their stops."""
    parts, last = [], episode.turns[-1]
    edits = sorted(edit for turn in episode.turns for edit in turn.edits)
    commands = [command for turn in episode.turns for command in turn.commands]
    if edits:
        paths = {edit.path for edit in edits}
        files = inline(edits[-1].path.rpartition("/")[2], 80)
        files = files if len(paths) == 1 else f"{count(len(paths), 'file')}, last {files}"
        after = [c for c in commands if c.date >= edits[-1].date and c.exit_code == 0]
        did = ", and committed" if any(shell.commits(command.text) for command in after) else ""
        is_late = (
            choice.action.kind == ActionKind.INTENT and edits[-1].date > episode.last_words.date
        )
        parts.append(
            f"The agent edited {files}{did}" + (", after its last message" if is_late else "")
        )
    elif episode.state != DONE and not (last.remarks or last.commands or last.begun):
        parts.append("The agent had not begun on the user's last message")
    elif episode.state != DONE and not (episode.worked or last.begun):
        parts.append("The transcript shows no edit for this request")
    errands = [quoted(errand.text, 80) for turn in episode.turns for errand in turn.errands]
    if errands:
        parts.append(f"Subagents that had not reported back: {', '.join(errands[-4:])}")
    steering = [move for move in choice.steering[-1:] if move is not choice.action.move]
    for move in steering:
        verb = "chose" if move.turn.said.choice else "said"
        parts.append(f"The user last {verb} {quoting.prompt(move, SECOND)}")
    return parts


def action(chosen: Action) -> str:
    move = chosen.move
    if chosen.kind == ActionKind.STEP:
        text = f"{sentence(inline(chosen.text, SECOND))} (from the agent's plan)"
        return (
            f"{text} It last said: {quoted(ends(chosen.intent, SECOND))}" if chosen.intent else text
        )
    if chosen.kind == ActionKind.REQUEST:
        follows = f", which follows up {quoted(quoting.short(chosen.text, 200))}" * bool(
            chosen.text
        )
        then = (
            ", then go on with the goal." if move and move.steers and move.role == QUESTION else ""
        )
        return _act_on(move) + follows + then if move and move.text else "not known."
    text = ACTIONS[chosen.kind].format(quoted(ends(chosen.text, ACTION)))
    if move and chosen.kind == ActionKind.INTENT:
        return f"{text} That was for {quoting.prompt(move, SECOND)}"
    return f"{text} {_act_on(move)}" if move else text


def _act_on(move: Move) -> str:
    if quoting.is_plain_yes(move):
        return f"Do what the user has just approved: {quoted(ends(move.asked, ACTION))}"
    if move.turn.said.choice:
        return f"Go on with the goal. The user chose {quoting.prompt(move, ACTION)}"
    if quoting.is_nudge(move):
        return (
            f"The user said {quoted(move.text)}, so go on from {quoted(ends(move.asked, ACTION))}"
        )
    verb = "Answer the user's question" if move.role == QUESTION else "Act on the user's message"
    return f"{verb} {quoting.prompt(move, ACTION if move.role == REPLY else SECOND)}"
