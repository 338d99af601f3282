"""`task.md` and `memory.md`: a task read from Markdown, and put back with the least change."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.model import (
    Check,
    Checkpoint,
    Entry,
    Header,
    Json,
    Task,
    TimelineEvent,
    TreeState,
    derived_id,
    from_json,
    to_json,
)
from onward.notefiles import bullets, markdown
from onward.notefiles.markdown import Bullet, Section

FORMAT = 1
FIELDS = {
    "goal": "Goal", "done_when": "Done when", "out_of_scope": "Out of scope",
    "outcome": "Outcome", "now": "Now", "status": "Status",
}  # fmt: skip
LISTS = {
    "next": "Next actions", "step": "Steps", "rule": "Rules", "permission": "Permissions",
    "blocker": "Blockers", "waiting": "Waiting", "dead-end": "Dead ends", "decision": "Decisions",
    "fact": "Facts", "assumption": "Assumptions", "lesson": "Lessons", "skill": "Skills",
    "file": "Files", "check": "Checks",
}  # fmt: skip
HEADINGS = FIELDS | LISTS
OTHER_HEADINGS = {
    "Constraints": "rule",
    "Plan": "step",
    "Next steps": "next",
    "Not in scope": "out_of_scope",
}
NOTHING = ("none", "none known", "n/a")


def _plain(heading: str) -> str:
    return "".join(filter(str.isalpha, heading.partition("(")[0].lower())).removesuffix("s")


_TOPICS = {_plain(name): topic for topic, title in HEADINGS.items() for name in (topic, title)}
_TOPICS |= {_plain(title): topic for title, topic in OTHER_HEADINGS.items()}


def read_state(text: str, name: str, path: str) -> Task:
    """Read only the header, baseline and checkpoint, which need no parsing of the rest."""
    task = Task(read_header(text, name, path))
    with _reporting_damage(path):
        task.baseline = from_json(TreeState, markdown.read_data(text, "baseline") or {})
        task.checkpoint = from_json(Checkpoint, markdown.read_data(text, "checkpoint") or {})
    return task


def read_header(text: str, name: str, path: str) -> Header:
    """Read the header, and refuse a file that a merge or a newer Onward left unsafe to rewrite."""
    if line := markdown.conflict_line(text):
        raise OnwardError(f"{path} has conflict markers on line {line}: settle them in an editor")
    with _reporting_damage(path):
        version = markdown.read_data(text, "format") or FORMAT
        if not isinstance(version, int):
            raise ValueError("its format is not a number")
        if version > FORMAT:
            raise OnwardError(
                f"{path} has the newer format {version}, and this Onward reads format {FORMAT}: "
                "upgrade Onward"
            )
        header = from_json(Header, markdown.read_data(text, "task") or {})
    return header._replace(name=name, id=header.id if header.id.isalnum() else derived_id(name))


@contextmanager
def _reporting_damage(path: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise OnwardError(
            f"{path} is damaged ({error}): mend or delete that comment, or run `onward undo`"
        ) from None


class NotesFile:
    """A parsed file. Change `task`, or add to its prose, and `render` gives the new text."""

    def __init__(self, text: str, name: str, path: str, scrub: Scrub) -> None:
        self.task = Task(read_header(text, name, path))
        # Most files hold no secret, and one pass over the whole is cheaper than one per entry.
        shown = re.sub(r'<!-- (?:onward )?\{"[^\n<>`]*-->(?=\n)', "", text)
        may_hold_secret = "&lt;" in shown or scrub(shown) != shown
        self._scrub: Scrub = scrub if may_hold_secret else str
        self._read: dict[int, tuple[Bullet, Entry | Check]] = {}  # by the identity of the bullet
        self._fields: dict[str, str] = {}
        with _reporting_damage(path):
            self._document = markdown.parse(text, lambda title: _TOPICS.get(_plain(title), ""))
            self._read_data(self._document.data)
            ids: set[str] = set()
            for section in self._document.sections:
                self._read_section(section, ids)
        self._passages_read = len(self.task.prose)

    def _read_data(self, data: Json) -> None:
        task = self.task
        task.baseline = from_json(TreeState, data.get("baseline", {}))
        task.checkpoint = from_json(Checkpoint, data.get("checkpoint", {}))
        marks, unlogged = data.get("marks", {}), data.get("unlogged", [])
        if not isinstance(marks, dict) or not isinstance(unlogged, list):
            raise ValueError("its marks or unlogged events have the wrong type")
        task.marks = marks
        task.unlogged = [from_json(TimelineEvent, event) for event in unlogged]

    def _read_section(self, section: Section, ids: set[str]) -> None:
        """Read a section's field, records and prose. `ids` collects the ids that are taken."""
        blocks = section.blocks
        if section.topic in FIELDS and section.topic not in self._fields:
            start, end = _first_paragraph(blocks)
            lines = list(Section("", "", blocks[start:end]).render())
            self._fields[section.topic] = value = self._scrub(markdown.unescape(lines))
            setattr(self.task, section.topic, value)
            blocks = blocks[end:]
        loose = []
        for block in blocks:
            is_record = isinstance(block, Bullet) and self._read_record(block, section.topic, ids)
            if not is_record:
                loose.append(block)
        prose = "\n".join(Section("", "", loose).render()).strip()
        if prose := prose.removeprefix(f"# {self.task.name or 'Project memory'}").strip():
            self.task.prose.append(self._scrub(f"{section.heading}\n{prose}".strip()))

    def _read_record(self, bullet: Bullet, topic: str, ids: set[str]) -> bool:
        """Add the bullet to the task as an entry or a check. Return False if it is neither."""
        record: Entry | Check
        if topic == "check" and "command" in bullet.data:
            record = from_json(Check, bullet.data)
            self.task.checks.append(record)
        elif topic in LISTS and topic != "check":
            record = bullets.read_entry(bullet, topic, self._scrub)
            if not record.text or (not bullet.data and record.text.lower().strip(".") in NOTHING):
                return False
            # A bullet that was copied and reworded comes with another entry's id.
            while not record.id.isalnum() or record.id in ids:
                record = record._replace(id=derived_id(topic, record.text, record.id))
            self.task.entries.append(record)
        else:
            return False
        ids.add(record.id)
        self._read[id(bullet)] = bullet, record
        return True

    def render(self) -> str:
        task = self.task
        waiting: dict[str, Entry | Check] = {entry.id: entry for entry in task.entries}
        waiting |= {check.id: check for check in task.checks}
        sections = [
            section._replace(blocks=list(self._updated(section.blocks, waiting)))
            for section in self._document.sections
        ]
        for field in FIELDS:
            if (value := getattr(task, field)) != self._fields.get(field, ""):
                blocks = _section(sections, field).blocks
                start, end = _first_paragraph(blocks)
                blocks[start:end] = [*markdown.escape(value), ""] if value else []
        for record in waiting.values():
            topic = record.kind if isinstance(record, Entry) else "check"
            _append(_section(sections, topic).blocks, bullets.of(record))
        for passage in task.prose[self._passages_read :]:
            if not _ends_blank(sections[-1]):
                sections[-1].blocks.append("")
            heading = "" if passage.startswith("#") else "## Notes"
            sections.append(Section("", heading, [passage, ""]))
        return self._document._replace(sections=sections, data=self._file_data()).render()

    def _file_data(self) -> Json:
        """Return the file's machine data, with any keys that this release does not know."""
        task = self.task
        data = self._document.data | {
            "format": FORMAT,
            "task": to_json(task.header._replace(name="")),
            "baseline": to_json(task.baseline),
            "checkpoint": to_json(task.checkpoint),
            "marks": task.marks,
            "unlogged": [to_json(event) for event in task.unlogged],
        }
        return {key: value for key, value in data.items() if value}

    def _updated(
        self, blocks: Sequence[str | Bullet], waiting: dict[str, Entry | Check]
    ) -> Iterator[str | Bullet]:
        """Yield the blocks as they should be now, and take their records out of `waiting`."""
        for block in blocks:
            if id(block) not in self._read:
                yield block
                continue
            bullet, old = self._read[id(block)]
            new = waiting.pop(old.id, None)
            if new is None:
                yield from bullet.gap
            elif new == old:
                yield bullet
            else:
                fresh = bullets.of(new)
                lines = bullet.lines if fresh.lines == bullets.of(old).lines else fresh.lines
                unknown = {k: v for k, v in bullet.data.items() if k not in old._fields}
                yield Bullet(lines, fresh.data | unknown, bullet.gap)


def _is_blank(block: str | Bullet) -> bool:
    return isinstance(block, str) and not block.strip()


def _ends_blank(section: Section) -> bool:
    last = section.blocks[-1] if section.blocks else section.heading
    return _is_blank(last) or (isinstance(last, Bullet) and bool(last.gap))


def _first_paragraph(blocks: Sequence[str | Bullet]) -> tuple[int, int]:
    """Return where a field's value starts, and where it ends with its blank line."""
    start = len(list(takewhile(_is_blank, blocks)))
    for end in range(start, len(blocks)):
        block = blocks[end]
        if _is_blank(block) or (isinstance(block, Bullet) and block.gap):
            return start, end + 1
    return start, len(blocks)


def _section(sections: list[Section], topic: str) -> Section:
    """Return the section on this topic, making it in its usual place if there is none."""
    topics = [section.topic for section in sections]
    if topic in topics:
        return sections[topics.index(topic)]
    order = list(HEADINGS)
    later = order[order.index(topic) + 1 :]
    place = next((index for index, other in enumerate(topics) if other in later), len(sections))
    if not _ends_blank(sections[place - 1]):
        sections[place - 1].blocks.append("")
    sections.insert(place, Section(topic, f"## {HEADINGS[topic]}", []))
    return sections[place]


def _append(blocks: list[str | Bullet], bullet: Bullet) -> None:
    """Add a bullet after the section's last one, or else after its prose."""
    for index in reversed(range(len(blocks))):
        last = blocks[index]
        if isinstance(last, Bullet):
            blocks[index] = last._replace(gap=[])
            blocks.insert(index + 1, bullet._replace(gap=last.gap or [""]))
            return
    while blocks and _is_blank(blocks[-1]):
        blocks.pop()
    if blocks:
        blocks.append("")
    blocks.append(bullet._replace(gap=[""]))
