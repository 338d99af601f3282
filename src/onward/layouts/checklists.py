"""The steps of a planning tool's checklist. A brief reads them afresh, so this imports little."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from onward.errors import OnwardError

# Kiro marks the task in hand with [-], and one that may be left out with [ ]*.
BOX = r"(\s*)(?:[-*+]|\d+[.)]) ?\[(.?)\](\\?\*(?!\*))?(?!\()\s*(\S.*)"


class ChecklistItem(NamedTuple):
    text: str
    is_ticked: bool


class Checklist(NamedTuple):
    steps: Sequence[ChecklistItem]  # in the order in which they are to be done
    purpose: str = ""
    branch: str = ""


def of_boxes(text: str) -> Checklist:
    """Every line with a box, but for one that only heads others."""
    steps: list[ChecklistItem] = []
    above: list[tuple[int, bool]] = []  # the depth and the tick of the boxes that hold this line
    is_open = False  # whether the line before was a step's, which may go on
    for line in re.sub(r"(?ms)<!--.*?(?:-->|\Z)|^ *```.*?(?:^ *```|\Z)", "", text).splitlines():
        if box := re.match(BOX, line.expandtabs(4)):
            depth, is_ticked = len(box[1]), box[2] in ("x", "X", "✓", "✅")
            if is_open := is_ticked or not box[3]:
                if above and depth > above[-1][0]:
                    steps.pop()
                above = [each for each in above if each[0] < depth]
                steps.append(
                    ChecklistItem(box[4].strip(), is_ticked or any(tick for _, tick in above))
                )
                above.append((depth, is_ticked))
        elif is_open and len(steps[-1].text) < 1000 and re.match(r"\s+(?![-*+] |\d+\. )\S", line):
            steps[-1] = steps[-1]._replace(text=f"{steps[-1].text} {line.strip()}")
        else:
            is_open, above = False, [] if line.startswith("#") else above
    return Checklist(steps)


def of_roadmap(text: str) -> Checklist:
    """GSD lists its phases, and further down the plans of those that have any, as in 02-01."""
    numbered = []
    for step in of_boxes(text).steps:
        if found := re.match(r"\W*(?:Phase (\d+(?:\.\d+)?)|(\d+(?:\.\d+)?)-\d)", step.text):
            numbered.append((float(found[1] or found[2]), bool(found[2]), step))
    planned = {phase for phase, is_plan, _ in numbered if is_plan}
    closed = {phase for phase, is_plan, step in numbered if step.is_ticked and not is_plan}
    steps = [
        ChecklistItem(step.text, step.is_ticked or phase in closed)
        for phase, is_plan, step in sorted(numbered, key=lambda each: each[0])
        if is_plan or phase not in planned
    ]
    return Checklist(steps)


def of_stories(text: str) -> Checklist:
    """Ralph takes the story of the lowest priority that does not pass."""
    try:
        data = json.loads(text)
        data = {"userStories": data} if isinstance(data, list) else data
        stories = data["userStories" if "userStories" in data else "stories"]
        steps = [
            ChecklistItem(
                f"{each.get('id', '')} {each.get('title') or each['description']}".strip(),
                str(each["passes"]).lower() == "true",
            )
            for each in sorted(stories, key=_priority)
        ]
    except json.JSONDecodeError as error:
        raise OnwardError(f"prd.json is not JSON on line {error.lineno}: correct it") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise OnwardError("prd.json lacks userStories that each have a title and passes") from None
    return Checklist(steps, str(data.get("description") or ""), str(data.get("branchName") or ""))


def _priority(story: dict[str, object]) -> float:
    number = re.search(r"\d+(?:\.\d+)?", str(story.get("priority")))
    return float(number[0]) if number else float("inf")
