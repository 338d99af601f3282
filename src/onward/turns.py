"""How the hooks and `onward counter` count turns. On the hooks' path, so it imports nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Key = TypeVar("Key")

REMEMBERED = 128  # turns, so that one that is delivered again counts once
OWN_MARK = (
    "[Onward]"  # begins all that Onward says to an agent, which some hosts replay as a prompt
)


def remembering(keys: "list[Key]", key: "Key") -> "list[Key]":
    return [*keys, key][-REMEMBERED:]


def is_due(turns: int, interval: float) -> bool:
    """An interval of 0 means never."""
    return 0 < interval <= turns
