"""The steps of a planning tool's checklist. A brief reads them afresh, so this imports little."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from onward.errors import OnwardError

# Kiro marks the task in hand with [-], and one that may be left out with [ ]*.
BOX = r"(\s*)(?:[-*+]|\d+[.)]) ?\[(.?)\](\\?\*(?!\*))?(?!\()\s*(\S.*)"
COMMENT_OR_CODE = r"(?ms)<!--.*?(?:-->|\Z)|^ *```.*?(?:^ *```|\Z)"
CONTINUATION = r"\s+(?![-*+] |\d+\. )\S"
LONGEST_STEP = 1_000
# GSD's numbers: a phase or one of its plans in the roadmap, and the phase in hand in its state.
NUMBERED = r"\W*(?:Phase (\d+(?:\.\d+)?)|(\d+(?:\.\d+)?)-\d)"
POSITION = r"(?im)^[-* ]{0,6}(?:current[ _])?phase\**:\W{0,6}(?:phase )?(\d+(?:\.\d+)?)"
PHASE_IS_OVER = r"(?im)^[-* ]{0,6}status\W{1,8}(?:phase[ \d.]{1,8})?complete\b"


class ChecklistItem(NamedTuple):
    text: str
    is_ticked: bool


class Checklist(NamedTuple):
    steps: Sequence[ChecklistItem]  # in the order in which they are to be done
    purpose: str = ""
    branch: str = ""


def of_boxes(text: str) -> Checklist:
    """Read every line with a box as a step, but for one that only heads others."""
    steps: list[ChecklistItem] = []
    parents: list[tuple[int, bool]] = []  # the depth and the tick of each box around this line
    may_go_on = False  # the line before was a step's
    for line in re.sub(COMMENT_OR_CODE, "", text).splitlines():
        if box := re.match(BOX, line.expandtabs(4)):
            indent, mark, is_optional, words = box.groups()
            depth, is_ticked = len(indent), mark in ("x", "X", "✓", "✅")
            may_go_on = is_ticked or not is_optional
            if not may_go_on:
                continue
            if parents and depth > parents[-1][0]:
                steps.pop()
            parents = [parent for parent in parents if parent[0] < depth]
            parents.append((depth, is_ticked))
            steps.append(ChecklistItem(words.strip(), any(tick for _, tick in parents)))
        elif may_go_on and len(steps[-1].text) < LONGEST_STEP and re.match(CONTINUATION, line):
            steps[-1] = steps[-1]._replace(text=f"{steps[-1].text} {line.strip()}")
        else:
            may_go_on = False
            if line.startswith("#"):
                parents = []
    return Checklist(steps)


def of_roadmap(text: str) -> Checklist:
    """Read GSD's roadmap: its phases, or a phase's plans (as in 02-01) where it has any."""
    numbered = []
    for step in of_boxes(text).steps:
        if number := re.match(NUMBERED, step.text):
            numbered.append((float(number[1] or number[2]), bool(number[2]), step))
    planned = {phase for phase, is_plan, _ in numbered if is_plan}
    closed = {phase for phase, is_plan, step in numbered if step.is_ticked and not is_plan}
    steps = [
        ChecklistItem(step.text, step.is_ticked or phase in closed)
        for phase, is_plan, step in sorted(numbered, key=lambda row: row[0])
        if is_plan or phase not in planned
    ]
    return Checklist(steps)


def from_position(listed: Checklist, state: str) -> Checklist:
    """Put last the open steps of the phases that GSD's state has left behind."""
    if not (position := re.search(POSITION, state)):
        return listed
    current = float(position[1])
    is_over = bool(re.search(PHASE_IS_OVER, state[position.end() :][:500]))

    def is_behind(step: ChecklistItem) -> bool:
        number = re.match(NUMBERED, step.text)
        phase = float(number[1] or number[2]) if number else current
        return not step.is_ticked and (phase <= current if is_over else phase < current)

    return listed._replace(steps=sorted(listed.steps, key=is_behind))


def of_stories(text: str) -> Checklist:
    """Read Ralph's prd.json. Its stories are done in the order of their priority numbers."""
    try:
        data = json.loads(text)
        data = {"userStories": data} if isinstance(data, list) else data
        steps = []
        stories = data["userStories"] if "userStories" in data else data["stories"]
        for story in sorted(stories, key=_priority):
            title = f"{story.get('id', '')} {story.get('title') or story['description']}"
            steps.append(ChecklistItem(title.strip(), str(story["passes"]).lower() == "true"))
    except json.JSONDecodeError as error:
        raise OnwardError(f"prd.json is not JSON on line {error.lineno}: correct it") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise OnwardError("prd.json lacks userStories that each have a title and passes") from None
    return Checklist(steps, str(data.get("description") or ""), str(data.get("branchName") or ""))


def _priority(story: dict[str, object]) -> float:
    number = re.search(r"\d+(?:\.\d+)?", str(story.get("priority")))
    return float(number[0]) if number else float("inf")
