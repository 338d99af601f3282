"""Another tool's Markdown as a tree of sections, whose blocks are each one thing said."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from onward.base.redact import scrub_value
from onward.language import registry
from onward.layouts import heading_meanings

TEXT, ITEM, ROW, CODE, COMMENT, BREAK = "text", "item", "row", "code", "comment", "break"
# The labels of nested bullets that belong to the one above.
DETAILS = dict.fromkeys(registry.names("why"), "why") | {"noted": "date"}
DETAILS |= {name: name for name in ("due", "until", "source", "evidence", "match", "stop", "quote")}
_TICK = r"(?:\[([ xX~/-])\]|([☐⬜☑✅✔✓]))\ufe0f?\s+"


class Block(NamedTuple):
    form: str
    text: str
    lead: str = ""  # the line that introduces its list, or the first heading of its table
    ticked: bool | None = None  # None without a box
    details: Sequence[tuple[str, str]] = ()  # for a row, its other cells under their headings
    is_numbered: bool = False


class OutlineSection(NamedTuple):
    level: int
    title: str
    blocks: list[Block]
    sections: list["OutlineSection"]


def unwrapped(text: str) -> str:
    """Remove what hides a text's structure: fences around prose, and signs that are no Markdown."""
    text = textwrap.dedent(text).strip("\n")
    if fenced := re.search(r"(?ms)\A(.{0,200}?)^(`{3,})(?:markdown|md)\s*\n(.*)\n\2\s*\Z", text):
        text = fenced[1] + fenced[3]
    text = re.sub(r"(?s)\A---\n(.{0,2000}?)\n---\n", r"\1\n\n", text)  # front matter
    text = re.sub(r"(?ms)^```(\w*)\n(.*?)^```\w*$", _without_fence, text)
    text = re.sub(r"(?m)^[\[【]([^\W\d][\w /-]{2,40})[\]】] *$", r"## \1", text)  # [A heading]
    # Other signs for a bullet, and then a heading that lacks a plain space after its signs.
    text = re.sub(r"(?m)^( *)(?:[•・●] ?|-(?=\[[ xX]\])|\d+-\d+\. |\d+[、）] ?)", r"\1- ", text)
    return re.sub(r"(?m)^(#{2,6}|#(?=[\u3000\xa0]))[\u3000\xa0]?(?=[^#\s])", r"\1 ", text)


def _without_fence(fenced: re.Match[str]) -> str:
    """Unfence a prompt that is meant for the next agent, since it is the handoff itself."""
    language, body = fenced.groups()
    lines = [line for line in body.split("\n") if line.strip()]
    worded = [line for line in lines if re.fullmatch(r"(?:- |\d+\. )?[^\s#$].{20,}[.:。]", line)]
    is_prompt = language in ("", "text", "markdown", "md") and len(worded) > len(lines) / 2
    is_template = re.search(r"(?m)^#|<[\w ]{3,40}>", body)
    return f"\n{body}" if is_prompt and not is_template else fenced[0]


def parse(text: str, *, exact: bool) -> OutlineSection:
    """Return the section that holds all others. In Onward's `exact` text, nothing is guessed."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    parser.enable("table").disable(["reference", "inline"])
    if exact:
        parser.disable("hr")
    path, lead = [OutlineSection(0, "", [], [])], ""
    for node in SyntaxTreeNode(parser.parse(text)).children:
        if node.type == "heading":
            section = OutlineSection(int(node.tag[1]), _joined(node.children[0].content), [], [])
            while path[-1].level >= section.level:
                path.pop()
            path[-1].sections.append(section)
            path.append(section)
            lead = ""
            continue
        blocks = list(_blocks(node, lead, exact))
        if node.type == "paragraph" and blocks and not exact:
            if not heading_meanings.has_label(blocks[0].text):
                blocks[0] = blocks[0]._replace(lead=lead)
            lead = blocks[-1].text if is_lead_in(blocks[-1].text) else ""
        else:
            lead = ""
        path[-1].blocks.extend(blocks)
    return path[0]


def is_lead_in(text: str) -> bool:
    """Tell whether a line stands in for a heading, as "Next steps:" or a line in bold does."""
    is_bold = re.fullmatch(r"\*\*[^*]{1,60}\*\*", text)
    return bool(is_bold) or text.rstrip("*_ ").endswith((":", "："))


def _blocks(node: SyntaxTreeNode, lead: str, exact: bool) -> Iterator[Block]:
    if node.type == "paragraph":
        content = node.children[0].content
        yield from (Block(TEXT, part) for part in ([content] if exact else _statements(content)))
    elif node.type in ("fence", "code_block"):
        yield Block(CODE, node.content.rstrip(), lead)
    elif node.type == "hr":
        yield Block(BREAK, "")
    elif node.type == "html_block":
        comment, closed, rest = node.content.partition("-->")
        if closed:
            yield Block(COMMENT, comment.strip() + " -->")
        yield from (Block(TEXT, part) for part in _statements(rest if closed else comment))
    elif node.type == "table":
        lines = (inner for inner in node.walk() if inner.type == "tr")
        header, *rows = ([cell.children[0].content for cell in line.children] for line in lines)
        yield from filter(None, (_row(header, row) for row in rows))
    elif node.type == "list_item":
        yield from _item(node, lead, exact)
    else:
        for child in node.children:
            yield from _blocks(child, lead, exact)


def _row(header: list[str], row: list[str]) -> Block | None:
    """Make a row's block, whose text is the first cell that is more than a number or a code."""
    cells = [
        (name.replace("#", "No."), scrub_value(name, cell))
        for name, cell in zip(header, row, strict=False)
        if cell.strip("—-")
    ]
    for position, (name, cell) in enumerate(cells):
        if not re.fullmatch(r"\W*[A-Z]?[\d :.-]+\W*", cell):
            return Block(ROW, cell, name, details=cells[:position] + cells[position + 1 :])
    return None


def _item(node: SyntaxTreeNode, lead: str, exact: bool) -> Iterator[Block]:
    """Yield a bullet with its nested text, and then what is nested in it but stands by itself."""
    children, content = node.children, ""
    if children and children[0].type == "paragraph":
        children, content = children[1:], children[0].children[0].content
    ticked, content = _without_box(content, exact)
    # A line that follows a list with no gap is, to Markdown, part of its last bullet.
    text, *after = [content] if exact else _statements(content, only_lines=True) or [""]
    inner = [block for child in children for block in _blocks(child, text, exact)]
    topic, rest = heading_meanings.labelled(text)
    if not text or (topic and not exact and not rest.strip("*_ ") and inner):
        yield from inner
        return
    details, parts, separate = [], [], []
    for block in inner:
        label = re.match(r"\**(\w+)\**[:：]\** ?", block.text)
        if label and label[1].lower() in DETAILS:
            details.append((DETAILS[label[1].lower()], block.text[label.end() :]))
        elif block.ticked is None and block.form in (TEXT, ITEM):
            parts.append(" ".join([block.text, *(value for _, value in block.details)]))
        else:
            separate.append(block._replace(lead=lead))
    text = f"{text} {'; '.join(parts)}".strip()
    yield Block(ITEM, text, lead, ticked, details, is_numbered=node.markup in (".", ")"))
    yield from separate
    yield from (Block(TEXT, part) for part in after)


def _without_box(text: str, exact: bool) -> tuple[bool | None, str]:
    """Return whether a bullet is ticked, by its box or else by its words, and the rest of it."""
    ticked = None
    box = re.match(_TICK, text)
    if box and (box[1] or not exact):
        ticked, text = (box[1] or box[2]) in "xX☑✅✔✓", text[box.end() :]
    if not (ticked or exact) and (by_words := heading_meanings.box(text)) is not None:
        ticked = by_words
    return ticked, text


def _statements(paragraph: str, *, only_lines: bool = False) -> list[str]:
    """Split a paragraph before each known label, and before a new line with any label."""
    parts: list[list[str]] = []
    for line in filter(None, map(str.strip, paragraph.split("\n"))):
        before = parts[-1][-1] if parts else ""
        is_whole = before.endswith((".", "。", "!")) or heading_meanings.has_label(before)
        is_new = heading_meanings.labelled(line)[0] or (
            is_whole and not only_lines and heading_meanings.has_label(line)
        )
        if not parts or is_new:
            parts.append([])
        parts[-1].append(line)
    joined = [_joined("\n".join(lines)) for lines in parts]
    return joined if only_lines else [piece for text in joined for piece in _at_labels(text)]


def _at_labels(text: str) -> Iterator[str]:
    """Split a line before each sentence that begins with a known label."""
    start = 0
    for gap in re.finditer(r"(?<=[.!?;·|]) +|(?<=\.\*\*) +|(?<=。)", text):
        rest = text[gap.end() : gap.end() + 100]
        if heading_meanings.labelled(rest)[0] or rest.startswith("Done when "):
            yield text[start : gap.start()].rstrip("·| ")
            start = gap.end()
    yield text[start:]


def _joined(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n"))
