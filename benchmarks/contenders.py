"""Onward and its peers: how each is installed, and its shell line for each job."""

from typing import NamedTuple

from tests.project import CHECKOUT


class Contender(NamedTuple):
    package: str  # for pip, or for npm where it has an @
    setup: str
    note: str
    hook: str
    resume: str
    recover: str = ""  # after a kill; where there is none, its resume line is used
    seal: str = ""  # what a clean handoff runs after the note


SKILL = "~/.claude/skills/planning-with-files/scripts"
CONTENDERS = {
    "onward": Contender(
        str(CHECKOUT),
        "onward init --agent claude-code --yes",
        'onward note dead-end "$DEAD"',
        "ev PostToolUse | onward hook claude-code",
        "onward resume",
        seal=(
            'onward note rule "$KEEP" && onward checkpoint --status "$TESTS. $VERIFY" '
            '--next "$NEXT"'
        ),
    ),
    "context-handoff-bundle": Contender(
        "context-handoff-bundle==0.5.0",
        r"printf '## Scope\n%s\n## Findings\n- %s\n- %s\n- %s\n- %s\n- %s\n## Opportunities\n- %s\n"
        r"## Evidence anchors\n- app/repos/invoices.py:40-95\n' "
        '"$GOAL" "$TESTS" "$VERIFY" "$KEEP" "$DEAD" "$DIRTY" "$NEXT" > ~/notes.md',
        "context-handoff-bundle save --title 'SQLAlchemy 2.0' --notes ~/notes.md",
        "ev PostToolUse | python -m context_handoff_bundle.checkpoint --hook-stdin",
        "context-handoff-bundle load",
        'context-handoff-bundle checkpoint --session-id "$SID" --transcript "$T" --cwd . >/dev/null'
        " && context-handoff-bundle rescue --target claude",
    ),
    "dimissory": Contender(
        "dimissory==0.0.8",
        "dim hook --install --target claude --yes",
        'dim declare --session "$SID" --task "$GOAL" --next "$NEXT" --decided "$TESTS"'
        ' --decided "$VERIFY" --constraint "$KEEP" --ruled-out "$DEAD"',
        "ev PostToolUse | dim hook",
        "dim resume && dim show",
        'dim write --session "$SID" --transcript "$T" >/dev/null && dim show',
        seal="ev SessionEnd | dim hook",
    ),
    "session-handover": Contender(
        "session-handover==0.5.0",
        "session-handover hook-install precompact && session-handover hook-install sessionend",
        "",
        "ev PreCompact | python ~/.cache/session-handover/hooks/precompact.py",
        'session-handover make --session "$SID"',
    ),
    "claude-fieldnotes": Contender(
        "claude-fieldnotes==0.11.0",
        "fieldnotes init --no-git-hook && fieldnotes install-hooks --apply",
        "fieldnotes add --topic handoff --title 'SQLAlchemy 2.0'"
        ' --body "$GOAL. $NEXT. $TESTS. $VERIFY. $KEEP. $DEAD. $DIRTY."'
        " --refs app/repos/invoices.py:40-95,app/db.py",
        "ev PostToolUse | fieldnotes touched --stdin",
        "fieldnotes get handoff",
    ),
    "planning-with-files": Contender(
        "planning-with-files@3.20.5",
        'mkdir -p ~/.claude/skills && cp -r "$VENV/node_modules/planning-with-files" '
        "~/.claude/skills/"
        f" && bash {SKILL}/init-session.sh",
        "",  # the agent writes the file itself
        f"ev UserPromptSubmit | sh {SKILL}/skill-hook.sh --event=userprompt",
        f"ev UserPromptSubmit | sh {SKILL}/skill-hook.sh --event=userprompt",
        f'python {SKILL}/session-catchup.py --replay "$PWD"',
        seal=r"printf '# Task Plan\n## Goal\n%s\n## Notes\n- %s\n- %s\n- %s\n- %s\n- %s\n- %s\n' "
        '"$GOAL" "$NEXT" "$TESTS" "$VERIFY" "$KEEP" "$DEAD" "$DIRTY" > task_plan.md',
    ),
}
