"""Show a reply at a terminal, in colour and wrapped, and ask for consent there.

Text is styled line by line, not rendered as Markdown, so `__init__.py` and `<T>` show as typed.
"""

from rich import box
from rich.console import Console
from rich.prompt import Confirm
from rich.table import Table
from rich.text import Text

from onward.base.redact import printable
from onward.workspace.workspace import Grid

LABELS = ("Goal: ", "Now: ", "Next: ", "Check: ", "Tree: ")
STATES = {"working": "green", "waiting": "yellow", "cut off": "red"}
HIGHLIGHTS = {
    r"`[^`]+`": "cyan",
    r"\((?:[^()]*, )?[a-z0-9]{4,8}\)$": "dim",
    r"\b[1-9]\d* failed\b|\bGONE\b|\bOVERDUE\b|\bworse\b|^WARNING:.*": "bold red",
    r"\bOutdated:[^.]*\.|\[stale:[^\]]*\]|\(moved from [^)]*\)": "yellow",
    r"^    \+.*": "green",
    r"^    -.*": "red",
    r"\bCurrent\.|\bas expected\b": "green",
}


def show(text: str) -> None:
    console = Console(highlight=False)  # honours NO_COLOR
    for line in text.rstrip("\n").split("\n"):
        if line.startswith("#"):
            title, dot, remark = line.lstrip("# ").partition(" · ")
            style = "bold blue" if line.startswith("##") else "bold magenta"
            console.print(Text.assemble((title, style), (dot + remark, "dim")))
        elif line.startswith(LABELS):
            label, _, rest = line.partition(" ")
            console.print(_hanging(Text(label.ljust(6), "bold"), rest))
        elif line.startswith("- "):
            console.print(_hanging(Text(" •", "dim"), line[2:]))
        else:
            console.print(_highlighted(line), soft_wrap=True)


def show_table(grid: Grid) -> None:
    """Print a table. In a cell, a second line is a detail, and is dim."""
    table = Table(box=box.HORIZONTALS, show_edge=False, show_lines=True, pad_edge=False)
    for heading in grid.headings:
        table.add_column(heading, overflow="fold")
    for row in grid.rows:
        cells = (printable(cell).partition("\n") for cell in row)
        table.add_row(
            *(
                Text.assemble((top, STATES.get(top, "")), (gap + rest, "dim"))
                for top, gap, rest in cells
            )
        )
    Console(highlight=False).print(table)
    show(printable(grid.below))


def confirm(text: str, question: str) -> bool:
    show(printable(text))
    try:
        return Confirm.ask(Text(question), default=False)
    except EOFError:
        return False


def _hanging(label: Text, text: str) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(label, _highlighted(text))
    return grid


def _highlighted(line: str) -> Text:
    text = Text(line)
    for pattern, style in HIGHLIGHTS.items():
        text.highlight_regex(pattern, style)
    return text
