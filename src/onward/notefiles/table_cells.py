"""Any text as one line of Markdown, or as a table's cell, and back again."""

import re
from collections.abc import Iterable

from onward.notefiles import markdown


def to_line(text: str) -> str:
    # A `<br>` in a code span is escaped, so that it is not read back as the end of a line.
    lines = (re.sub(r"<(\\*)br>", r"<\\\1br>", line) for line in markdown.escape(text))
    return "<br>".join("" if line == "\\" else line for line in lines)


def from_line(line: str) -> str:
    lines = [re.sub(r"<\\(\\*)br>", r"<\1br>", part) for part in line.split("<br>")]
    return markdown.unescape(lines)


def to_cell(text: str) -> str:
    """Escape pipes, tags, links and line ends. No block can start in a cell, so that is all."""
    if "&" in text:
        text = re.sub(r"&(?=lt;|amp;|#40;)", "&amp;", text)
    text = text.replace("<", "&lt;").replace("](", "]&#40;")
    return text.replace("|", "\\|").replace("\n", "<br>")


def from_cell(cell: str) -> str:
    cell = cell.strip().replace("<br>", "\n").replace("\\|", "|")
    return cell.replace("&#40;", "(").replace("&lt;", "<").replace("&amp;", "&")


def to_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(to_cell, cells))} |"


def from_row(line: str) -> list[str]:
    line = line.strip().removeprefix("|")
    if "\\" not in line and "<" not in line and "&" not in line:
        return list(map(str.strip, line.removesuffix("|").split("|")))
    cells = re.split(r"(?<!\\)\|", line)
    return list(map(from_cell, cells if cells[-1].strip() else cells[:-1]))


def is_rule(line: str) -> bool:
    """Tell whether this is the line under a table's header."""
    return "-" in line and not line.strip("|-: \t")
