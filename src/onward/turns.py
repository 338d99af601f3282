"""How the hooks and `onward counter` count turns. On the hooks' path, so it imports nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Key = TypeVar("Key")

REMEMBERED = 128  # turns, so that one that is delivered again counts once
OWN_MARK = (
    "[Onward]"  # begins all that Onward says to an agent, which some hosts replay as a prompt
)

# A prompt made only of these words asks for nothing new.
FILLER = frozenset(
    """a ahead am and back carry continue exit for from go going good great hello hey hi i i'm it
    keep left lgtm next now off ok okay on onward our pick please proceed quit resume sorry sounds
    sure thank thanks the task up we were where work y yeah yep yes you
    接着 继续 继续吧 请继续 好 好的 続けて""".split()
)
# Nor does a short one that has a word of each: "Claude ran out of quota, pick up its work".
GO_ON = (" continue ", " resume ", " pick up ", " carry on ", " take over ")
FROM_BEFORE = (
    " left off ", " last session ", " previous session ", " last conversation ", " previous agent ",
    " crashed ", " quota ", " usage limit ", " was doing ", " were doing ", " was working ",
)  # fmt: skip
_SIGNS = {ord(sign): " " for sign in '.,;:!?"“”`*()[]…—，。！？：；、'} | {ord("’"): "'"}


def plain(text: str) -> str:
    """Lower-case words between single spaces, with one at each end."""
    return f" {' '.join(text.casefold().translate(_SIGNS).split())} "


def is_empty(text: str) -> bool:
    if text.strip() in ("/compact", "/clear") or not any(map(str.isalnum, text)):
        return True
    return len(text) < 100 and FILLER.issuperset(plain(text.lstrip("/$")).split())


def is_substantive(text: str) -> bool:
    if text.startswith(OWN_MARK) or is_empty(text):
        return False
    words = plain(text) if len(text) < 160 else ""
    return not (any(cue in words for cue in GO_ON) and any(cue in words for cue in FROM_BEFORE))


def remembering(keys: "list[Key]", key: "Key") -> "list[Key]":
    return [*keys, key][-REMEMBERED:]


def is_due(turns: int, interval: float) -> bool:
    """An interval of 0 means never."""
    return 0 < interval <= turns
