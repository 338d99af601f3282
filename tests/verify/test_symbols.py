import pytest

from onward.verify import symbols
from tests.hooked import Hooked

SOURCES = {
    "a.py": "total = 1\nclass Order:\n    @cache\n    def total(self):\n        return total\n",
    "a.js": "import {total} from 'x'\nclass Order {\n  total() {\n    return 1\n  }\n}",
    "a.ts": "let a: total\nnamespace B {}\nexport const total = (): number => {\n  return 1\n}",
    "a.go": "package a\nfunc f(total int) {}\nfunc (o *Order) total() {\n  f(1)\n}",
    "a.rs": "struct Order;\nimpl Order {\n  fn total(&self) {\n    1;\n  }\n}",
    "A.java": "class Order {\n  int total;\n  int total() {\n    return total();\n  }\n}",
    "a.c": "int *total(void);\nstruct total *p;\nint *total(void) {\n  return 0;\n}",
    "a.cpp": "class Order { int total(); };\n\nint Order::total() {\n  return 1;\n}",
    "a.cs": "class Order {\n  int a = total();\n  int total() {\n    return 1;\n  }\n}",
    "a.rb": "class Order\n  attr :total\n  def total\n    1\n  end\nend",
    "a.php": "<?php\nclass Order {\n  function total() {\n    return 1;\n  }\n}",
}
TOTAL = "def total(order):\n    lines = order.lines\n    return sum(lines)\n"
OTHER = "def tax(order):\n    return order.rate\n"


@pytest.mark.parametrize("path", SOURCES)
def test_a_definition_is_found_and_not_a_use(path):
    content = SOURCES[path].encode()
    assert symbols.find(path, content, "total") == (3, 5)
    assert symbols.find(path, content, "Invoice.total") is None
    if "Order" in SOURCES[path]:
        assert symbols.find(path, content, "Order.total") == (3, 5)


@pytest.fixture
def orders(repo):
    repo.write("orders.py", f"{OTHER}\n\n{TOTAL}")
    repo.write("money.py", "CENTS = 100\n")
    repo.commit("Orders")
    repo.onward("start", "Tidy the orders")
    return repo


def where(project):
    (anchor,) = project.json("resume")["entries"][0]["anchors"]
    return anchor["state"], anchor["path"], anchor["lines"]


def test_a_function_is_followed_into_another_file_and_through_an_edit(orders):
    orders.note("next", "Round in orders.py::total")
    assert where(orders) == ("same", "orders.py", [5, 7])
    orders.write("orders.py", OTHER)
    assert where(orders)[0] == "missing"
    orders.write("money.py", f"CENTS = 100\n{TOTAL}")
    assert where(orders) == ("moved", "money.py", [2, 4])
    assert "Round in money.py::total (moved from orders.py::total)" in orders.onward("status")
    orders.edit("money.py", "sum(lines)", "round(sum(lines))")
    assert where(orders) == ("changed", "money.py", [2, 4])


def test_lines_are_followed_into_a_file_that_was_there(orders):
    orders.note("fact", "The sum is at orders.py:5-7")
    orders.write("orders.py", OTHER)
    orders.write("money.py", f"CENTS = 100\n{TOTAL}")
    assert where(orders) == ("moved", "money.py", [2, 4])


def test_a_place_that_is_not_there_is_flagged_when_it_is_noted(orders):
    absent = ["app/gone.py", "orders.py:40-95", "orders.py::gone"]
    told = orders.onward("note", "fact", f"In Node.js and/or money.py:1, see {', '.join(absent)}")
    assert [line.rpartition(" ")[2] for line in told.splitlines()[1:]] == absent
    assert "no such function" in orders.error("note", "fact", "x", "--at", "orders.py::gone")


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_an_edit_of_anchored_code_is_told_once(orders, event):
    orders.note("decision", "Sum in cents", "--why", "floats drift", "--at", "orders.py::total")
    agent = Hooked(orders)

    def edit(old):
        given = {
            "file_path": str(orders.root / "orders.py"),
            "old_string": old,
            "new_string": "new",
        }
        if event == "PostToolUse":
            orders.edit("orders.py", old, given["new_string"] + str(len(old)))
            given["new_string"] += str(len(old))
        return agent.fire(event, tool_name="Edit", tool_input=given)

    assert edit("order.rate") == ""
    assert "Sum in cents. Why: floats drift." in edit("order.lines")
    assert edit("sum(line") == ""


def test_a_patch_is_an_edit_too(orders):
    orders.note("rule", "orders.py::total must stay pure")
    patch = "*** Begin Patch\n*** Update File: orders.py\n@@\n-    return sum(lines)\n*** End Patch"
    told = Hooked(orders, "codex").fire(
        "PreToolUse", tool_name="apply_patch", tool_input={"command": patch}
    )
    assert "must stay pure" in told


@pytest.mark.parametrize("flags", [[], ["--project"]])
def test_recall_follows_it_too(orders, flags):
    orders.note("decision", "orders.py::total sums in cents", *flags)
    orders.write("orders.py", OTHER)
    orders.write("money.py", f"CENTS = 100\n{TOTAL}")
    orders.commit("Move it")
    orders.onward("finish")
    assert "sums in cents [money.py moved]" in orders.onward("recall", "--at", "money.py")


def test_a_constant_is_found_where_no_function_has_its_name():
    assert symbols.find("a.py", b"x = WORDS\nWORDS = [\n    1,\n]\n", "WORDS") == (2, 4)
