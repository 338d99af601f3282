"""Notice that a host has changed: that its reader no longer understands much of a conversation."""

import re
from collections import Counter
from functools import lru_cache

from onward.base.text import listing
from onward.conversations import cites
from onward.conversations.turn_types import Conversation
from onward.hosts import events, table

# A tool whose name has one of these words only looks, or manages the agent's own affairs.
# One of an MCP server is the user's, and says nothing of the host.
FAMILIAR_WORDS = frozenset(
    """read view editor get list ls dir glob grep rg find search lints errors diagnostics fetch
    web url browser image skill skills think memory todo todos plan goal task agent subagent
    subagents team message send ask question wait sleep status output process terminal kill stop
    monitor cron schedule worktree mode switch report intent topic tool workflow lsp sql directory
    test tests typescript codemode mcp onward""".split()
)
_CHANGE = r"(?i)(?:old|new)_?(?:str|text|source)|edits$|patch|diff$|replacement"


def is_unknown(call: events.Call) -> bool:
    """Tell whether a call that its reader took for no command or edit is of an unknown tool."""
    words = _words(call.tool)
    return "mcp" not in words and (looks_like_work(call) or words.isdisjoint(FAMILIAR_WORDS))


def looks_like_work(call: events.Call) -> bool:
    """Tell whether it has the arguments of an edit, or is a command and no more."""
    if not isinstance(call.given, dict):
        return isinstance(call.given, str) and call.given.startswith("*** Begin Patch")
    keys = list(map(str, call.given))
    if any(re.search(r"(?i)path|file", key) for key in keys):
        return any(key in ("content", "contents") or re.match(_CHANGE, key) for key in keys)
    return "command" in keys and _words(call.tool).isdisjoint(FAMILIAR_WORDS)


@lru_cache(maxsize=256)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def warning(conversation: Conversation) -> str:
    """Say that the picture of a conversation is incomplete, if too much of it was passed over."""
    tools, records = Counter(conversation.unknown_tools), Counter(conversation.unknown)
    lost_calls = tools + Counter({k: n for k, n in records.items() if k.startswith("malformed")})
    known_calls = conversation.calls - tools.total()
    if conversation.has_hidden_work or lost_calls.total() > known_calls:
        what, unknown = "calls", lost_calls
    elif records and records.total() >= conversation.calls + conversation.messages:
        what, unknown = "records", records
    else:
        return ""
    names = listing([name for name, _ in unknown.most_common()], 3)
    return (
        f"The picture of {cites.of(conversation.key)} is incomplete: Onward does not know "
        f"{unknown.total():,} of its {what} ({names}), so {table.title(conversation.key)} may have "
        "changed. Edits, commands or words may be missing here: go by the repository."
    )
