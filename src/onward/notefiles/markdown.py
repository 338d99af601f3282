"""Markdown as sections of bullets and prose, which is written back as it was read.

Only the standard library is used, because every `note` and `resume` passes through here.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from onward.model import Json

FILE_DATA = "<!-- onward "
BULLET_DATA = '<!-- {"'
_BULLET = re.compile(r"( *)([-*+•]|\d{1,9}[.)])[ \t]+(?=\S)")
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
# What would start a block of its own at the head of a line, and so gets a backslash.
_BLOCK_START = (
    r"^[ \t]*(?=[-*+•](?:\s|$)|[-=_*]{2,}\s*$|[#>\\]|\[[ xX]\]|```|~~)"
    r"|^[ \t]*\d+(?=[.)](?:\s|$)|\\)"
)
_ESCAPED_START = r"^([ \t]*\d*)\\(?=[-*+•=_#>\\\[`~.)])"


class Bullet(NamedTuple):
    lines: list[str]  # as in the file, less the machine data
    data: Json
    gap: list[str]  # blank lines that follow it

    def render(self) -> list[str]:
        first = f"{self.lines[0]} <!-- {dump(self.data)} -->" if self.data else self.lines[0]
        return [first, *self.lines[1:], *self.gap]

    def body(self) -> list[str]:
        """Return the lines without the marker and the indent that it causes."""
        marker = _BULLET.match(self.lines[0])
        width = marker.end() if marker else 0
        rest = (line[min(width, len(line) - len(line.lstrip())) :] for line in self.lines[1:])
        return [self.lines[0][width:], *rest]


class Section(NamedTuple):
    topic: str  # what the heading was recognised as; empty if it was not
    heading: str
    blocks: list[str | Bullet]

    def render(self) -> Iterator[str]:
        if self.heading:
            yield self.heading
        for block in self.blocks:
            yield from [block] if isinstance(block, str) else block.render()


class MarkdownFile(NamedTuple):
    sections: list[Section]  # the first holds the title and whatever precedes the other headings
    data: Json
    newline: str = "\n"

    def render(self) -> str:
        body = "\n".join(line for section in self.sections for line in section.render())
        # A line per key keeps the file readable, and lets `read_data` pick the one it needs.
        comments = (f"{FILE_DATA}{dump({key: value})} -->\n" for key, value in self.data.items())
        return (body.rstrip("\n") + "\n\n" + "".join(comments)).replace("\n", self.newline)


def dump(data: Json) -> str:
    """Write JSON that cannot end the comment that holds it."""
    return _compact(data).replace("<", "\\u003c").replace(">", "\\u003e")


def read_data(text: str, key: str) -> object:
    """Read one key of the file's machine data, without parsing the rest of the file."""
    start = text.rfind(f'\n{FILE_DATA}{{"{key}"')
    if start < 0:
        return None
    line = text[start + 1 :].partition("\n")[0]
    try:
        return _file_data(line, 0).get(key)
    except ValueError:  # only now is it worth counting the lines
        return _file_data(line, text.count("\n", 0, start) + 2)


def parse(text: str, topic_of: Callable[[str], str]) -> MarkdownFile:
    """Split at the headings. `topic_of` says what a heading means, or "" if nothing."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    document = MarkdownFile([Section("", "", [])], {}, "\r\n" if "\r\n" in text else "\n")
    level = index = 0
    while index < len(lines):
        line, section, end = lines[index], document.sections[-1], index + 1
        if line.startswith(FILE_DATA):
            document.data.update(_file_data(line, end))
        elif marker := _BULLET.match(line):
            bullet, end = _read_bullet(lines, index, len(marker[1]))
            section.blocks.append(bullet)
        elif depth := _heading_depth(line):
            is_title = depth == 1 and not level and not any(section.blocks)
            topic = "" if is_title else topic_of(line.strip().strip("#"))
            is_subheading = not topic and section.topic and depth > level
            if is_title or is_subheading:
                section.blocks.append(line)
            else:
                document.sections.append(Section(topic, line, []))
                level = depth
        else:
            end = _end_of_verbatim(lines, index)
            section.blocks.extend(lines[index:end])
        index = end
    return document


def conflict_line(text: str) -> int:
    """Return the number of the first line that a merge left a marker on, or 0."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:  # far cheaper than the pattern
        return 0
    marker = re.search(r"(?m)^(?:<{7}|>{7})", text)
    return text.count("\n", 0, marker.start()) + 1 if marker else 0


def visible_lines(text: str) -> list[str]:
    """Return the lines that are not empty, without machine data."""
    lines = (line for line in text.splitlines() if line.strip() and not line.startswith(FILE_DATA))
    return [line.rpartition(f" {BULLET_DATA}")[0] or line for line in lines]


def change_visible(text: str, change: Callable[[str], str]) -> str:
    """Put the text between the machine comments through `change`. Lines end in a newline alone."""
    parts = re.split(r'( ?<!-- (?:onward )?\{".*?-->)', text.replace("\r\n", "\n"))
    return "".join(part if index % 2 else change(part) for index, part in enumerate(parts))


def _bullet_span(text: str, id: str) -> tuple[int, int] | None:
    """Return where the bullet with this id starts, and where its last indented line ends."""
    mark = text.find(f'{BULLET_DATA}id":"{id}"')
    if mark < 0:
        return None
    start, end = _line_span(text, mark)
    while text.startswith(("\n ", "\n\t"), end):
        end = _line_span(text, end + 1)[1]
    return start, end


def _line_span(text: str, position: int) -> tuple[int, int]:
    """Return the start and the end of the line at this position, without its newline."""
    end = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if end < 0 else end


def texts_of(text: str, id: str) -> list[str]:
    """Return what the bullet with this id says, line by line and without its labels."""
    start, end = _bullet_span(text, id) or (0, 0)
    return [
        unescape([re.sub(r"^\s+- \w+: |^[-*+] (?:\[.\] )?", "", line).strip("~ ")])
        for line in visible_lines(text[start:end])
        if not re.match(r"\s+- (?:Source|Due|Until|Stop|From):", line)
    ]


def without_record(text: str, id: str) -> str:
    """Remove the bullet or the table's row with this id, and the timeline's lines about it."""
    if span := _bullet_span(text, id):
        text = _without_lines(text, *span)
    position = 0
    while (position := text.find(id, position)) >= 0:
        start, end = _line_span(text, position)
        position = end + 1
        if " UTC: " in text[start:end] or text.startswith("|", start):
            text, position = _without_lines(text, start, end), start
    return text


def _without_lines(text: str, start: int, end: int) -> str:
    if end == len(text):  # no newline follows, so the one before them goes
        return text[: max(start - 1, 0)]
    return text[:start] + text[end + 1 :]


def spellings(wording: str) -> list[str]:
    """List the ways in which a file may spell this text: escaped, as JSON, or as it is."""
    as_json = json.dumps(wording, ensure_ascii=False)[1:-1]
    in_comment = dump({"": wording}).removeprefix('{"":"').removesuffix('"}')
    return list(dict.fromkeys(["\n".join(escape(wording)), as_json, in_comment, wording]))


def replace_spelling(text: str, spelling: str, mark: str) -> str:
    """Put `mark` in its place. Machine data has no spaces, so one word is left alone there."""
    if spelling not in text:
        return text
    if " " in spelling:
        return text.replace(spelling, mark)
    return change_visible(text, lambda part: part.replace(spelling, mark))


def escape(text: str) -> list[str]:
    """Return lines that show as this text and nothing more; `unescape` gives it back."""
    return [_escape_line(line) if line else "\\" for line in text.split("\n")]


def unescape(lines: list[str]) -> str:
    return "\n".join(map(_unescape_line, lines)).strip()


def quotation(title: str, text: str) -> str:
    """Make a section of any text, none of which can pass for an entry or a comment."""
    lines = (f"> {_without_tags(line)}".rstrip() for line in text.split("\n"))
    return "\n".join([f"## {_without_tags(title)}", *lines])


def unquoted(passage: str) -> str:
    """Reverse `quotation`, for showing."""
    return "\n".join(
        _with_tags(line.removeprefix(">").removeprefix(" ")) for line in passage.split("\n")
    )


def _without_tags(line: str) -> str:
    if "<" in line or "&" in line:
        return _outside_code(
            line, lambda s: re.sub("&(?=lt;|amp;)", "&amp;", s).replace("<", "&lt;")
        )
    return line


def _with_tags(line: str) -> str:
    if "&" in line:
        return _outside_code(line, lambda s: s.replace("&lt;", "<").replace("&amp;", "&"))
    return line


def _escape_line(line: str) -> str:
    line = _without_tags(line)
    return line if line[0].isalpha() else re.sub(_BLOCK_START, r"\g<0>\\", line)


def _unescape_line(line: str) -> str:
    line = line.rstrip()
    if "\\" in line:
        line = "" if line == "\\" else re.sub(_ESCAPED_START, r"\1", line)
    return _with_tags(line)


def _outside_code(line: str, change: Callable[[str], str]) -> str:
    """Change all but the spans that every Markdown reader takes for code: single backticks."""
    if "``" in line or "\\`" in line:
        return change(line)
    parts = re.split(r"(`[^`]*`)", line)
    return "".join(part if index % 2 else change(part) for index, part in enumerate(parts))


def _heading_depth(line: str) -> int:
    text = line.lstrip(" ")
    depth = len(text) - len(text.lstrip("#"))
    return depth if depth <= 6 and text[depth : depth + 1].isspace() else 0


def _end_of_verbatim(lines: list[str], start: int) -> int:
    """Return the index after the code fence or comment that opens here, or else after this line.

    One that never closes hides nothing, and none reaches past a line that Onward wrote.
    """
    line = lines[start].strip()
    is_fence = line.startswith(("```", "~~~")) and "`" not in line.lstrip("`")
    if is_fence or (line.startswith("<!--") and "-->" not in line):
        for index in range(start + 1, len(lines)):
            later = lines[index].strip()
            if later.startswith(FILE_DATA) or BULLET_DATA in later:
                break
            if is_fence and later.startswith(line[:3]):
                return index + 1
            if not is_fence and "-->" in later and "<!--" not in later:
                return index + 1
    return start + 1


def _read_bullet(lines: list[str], start: int, indent: int) -> tuple[Bullet, int]:
    """Return the bullet that starts here, and the index after it and its blank lines."""
    first, data = split_data(lines[start], start + 1)
    end = after_gap = start + 1
    while after_gap < len(lines):
        line = lines[after_gap]
        if line.strip():
            is_nested = line.startswith((" " * (indent + 2), "\t"))
            # People wrap a long bullet without indenting; Onward's own bullets never do.
            is_wrapped = not data and end == after_gap and not _starts_block(line)
            is_separate_step = line.lstrip()[1:5] in (" [ ]", " [x]", " [X]")
            if is_separate_step or not (is_nested or is_wrapped):
                break
            end = after_gap + 1
        after_gap += 1
    return Bullet([first, *lines[start + 1 : end]], data, lines[end:after_gap]), after_gap


def _starts_block(line: str) -> bool:
    opens = line.lstrip().startswith(("<", ">", "|", "```", "~~~", "---"))
    return opens or bool(_BULLET.match(line) or _heading_depth(line))


def split_data(line: str, number: int) -> tuple[str, Json]:
    """Split a bullet's line into its text and its data. `number` is for the error message."""
    start = line.rfind(BULLET_DATA)
    comment, closed, rest = line[start:].partition("-->")
    if start < 0 or "`" in rest:
        return line, {}
    data = _load(comment.removeprefix("<!--") if closed else "", number)
    return line[:start].rstrip() + rest.rstrip(), data


def _file_data(line: str, number: int) -> Json:
    return _load(line.rstrip().removeprefix(FILE_DATA).removesuffix("-->"), number)


def _load(text: str, number: int) -> Json:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise ValueError(f"the comment on line {number} is broken")
    return data
