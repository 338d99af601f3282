"""Where a function or class is defined, by tree-sitter's grammars."""

import re
from collections.abc import Iterator
from importlib import import_module

from tree_sitter import Language, Node, Parser

from onward.repo import file_kinds

# A grammar's package, its function, and the suffixes of its files.
GRAMMARS = (
    ("python", "language", "py pyi"),
    ("javascript", "language", "js jsx mjs cjs"),
    ("typescript", "language_typescript", "ts mts cts"),
    ("typescript", "language_tsx", "tsx"),
    ("go", "language", "go"),
    ("rust", "language", "rs"),
    ("java", "language", "java"),
    ("c", "language", "c"),
    ("cpp", "language", "h cc cpp cxx hpp cu"),
    ("c_sharp", "language", "cs"),
    ("ruby", "language", "rb"),
    ("php", "language_php", "php"),
)
SUFFIXES = {suffix: grammar[:2] for grammar in GRAMMARS for suffix in grammar[2].split()}
# How the grammars name the nodes that define something.
_DEFINES = (
    r"(?!.*(?:parameter|import|export))(?:.*_)?"
    r"(?:definition|declaration|item|specifier|spec|class|method|module|variable_declarator)"
)
WRAPPERS = ("decorated_definition", "template_declaration")


def find(path: str, content: bytes, name: str) -> tuple[int, int] | None:
    """The first and last line. `Order.total` and `Order::total` name one in a class."""
    *outer, own = re.split(r"\.|::", name)
    if file_kinds.suffix(path) not in SUFFIXES or own.encode() not in content:
        return None
    package, function = SUFFIXES[file_kinds.suffix(path)]
    grammar = getattr(import_module(f"tree_sitter_{package}"), function)()
    tree = Parser(Language(grammar)).parse(content)
    for node, context in _definitions(tree.root_node, own.encode()):
        if _name(node)[-1:] == [own] and {*outer} <= {*context, *_name(node), *_receiver(node)}:
            whole = node.parent if node.parent and node.parent.type in WRAPPERS else node
            return whole.start_point.row + 1, whole.end_point.row + 1
    for line in () if outer else tree.root_node.named_children:  # a constant, in Python or Ruby
        left = (line.named_child(0) if line.type == "expression_statement" else line) or line
        if _words(left.child_by_field_name("left")) == [own]:
            return line.start_point.row + 1, line.end_point.row + 1
    return None


def _definitions(root: Node, word: bytes) -> Iterator[tuple[Node, list[str]]]:
    """The outermost first, each with the names around it. A mere announcement has no body."""
    nodes = [(root, list[str]())]
    for node, context in nodes:
        is_bare = node.type.endswith("_specifier") and not node.child_by_field_name("body")
        is_bare |= node.type in ("declaration", "field_declaration")
        defines = re.fullmatch(_DEFINES, node.type) and not is_bare
        if defines:
            yield node, context
        inner = [*context, *_name(node)] if defines else context
        nodes += [(child, inner) for child in node.named_children if word in (child.text or b"")]


def _name(node: Node) -> list[str]:
    """Its parts. In C it lies inside the declarators, and Rust's `impl` has only a type."""
    named = node.child_by_field_name("type" if node.type == "impl_item" else "name")
    while not named and (inner := node.child_by_field_name("declarator")):
        named, node = None if inner.type.endswith("declarator") else inner, inner
    return _words(named)


def _receiver(node: Node) -> list[str]:
    return _words(node.child_by_field_name("receiver"))


def _words(node: Node | None) -> list[str]:
    return re.findall(r"[\w$]+[?!]?", (node.text or b"").decode(errors="replace")) if node else []
