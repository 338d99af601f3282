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
    """Return the first and last line of a definition. `Order.total` names one in a class."""
    *outer, word = re.split(r"\.|::", name)
    if file_kinds.suffix(path) not in SUFFIXES or word.encode() not in content:
        return None
    package, function = SUFFIXES[file_kinds.suffix(path)]
    grammar = getattr(import_module(f"tree_sitter_{package}"), function)()
    root = Parser(Language(grammar)).parse(content).root_node
    node = _definition(root, outer, word)
    if not node and not outer:
        node = _constant(root, word)
    return (node.start_point.row + 1, node.end_point.row + 1) if node else None


def _definition(root: Node, outer: list[str], word: str) -> Node | None:
    for node, context in _definitions(root, word.encode()):
        name, receiver = _name(node), _words(node.child_by_field_name("receiver"))
        if name[-1:] == [word] and {*outer} <= {*context, *name, *receiver}:
            return node.parent if node.parent and node.parent.type in WRAPPERS else node
    return None


def _constant(root: Node, word: str) -> Node | None:
    """Find an assignment to this name at the top level, as in Python or Ruby."""
    for statement in root.named_children:
        assignment = statement
        if statement.type == "expression_statement":
            assignment = statement.named_child(0) or statement
        if _words(assignment.child_by_field_name("left")) == [word]:
            return statement
    return None


def _definitions(root: Node, word: bytes) -> Iterator[tuple[Node, list[str]]]:
    """Yield the definitions that hold this word, outermost first, with the names around them."""
    queue: list[tuple[Node, list[str]]] = [(root, [])]
    for node, context in queue:
        inner = context
        if _defines(node):
            yield node, context
            inner = [*context, *_name(node)]
        queue += [(child, inner) for child in node.named_children if word in (child.text or b"")]


def _defines(node: Node) -> bool:
    """Tell a definition from other nodes, and from a mere announcement, which has no body."""
    if node.type in ("declaration", "field_declaration"):
        return False
    if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
        return False
    return bool(re.fullmatch(_DEFINES, node.type))


def _name(node: Node) -> list[str]:
    """Return the parts of a definition's name. Rust's `impl` has only a type."""
    if named := node.child_by_field_name("type" if node.type == "impl_item" else "name"):
        return _words(named)
    inner = node.child_by_field_name("declarator")
    while inner and inner.type.endswith("declarator"):  # in C, the name lies inside them
        inner = inner.child_by_field_name("declarator")
    return _words(inner)


def _words(node: Node | None) -> list[str]:
    return re.findall(r"[\w$]+[?!]?", (node.text or b"").decode(errors="replace")) if node else []
