"""Commands that change something outside the repository, and whether each of them did.

They are pushes, pull requests, issues, comments, releases, packages and deployments.
"""

import re
from typing import NamedTuple

from onward.language import shell

DONE, FAILED, UNKNOWN = 0, 1, None  # as exit codes
# A command that was stopped may have done its work first: by `timeout`, Ctrl-C, kill -9 and kill.
STOPPED = (124, 130, 137, 143)
MOST_ADDRESSES = 3
MOST_STEPS = 100  # of one command, with the signs between them


class Kind(NamedTuple):
    """Patterns for such a command, and for the output that shows how it went."""

    command: str
    done: str = ""  # its group, if it has one, is the address
    failed: str = ""


_REFUSED = r"already exists|create failed|is not mergeable|^GraphQL: |\bHTTP [45]\d\d\b"
_PUSH = Kind(
    r"git (?:-[cC] \S+ )*push\b(?!.* -n\b)",
    r"^ *[+*-]? *(?:\w{7,}\.{2,3}\w{7,}|\[new \w+\]) +(\S+ -> (?!origin/|upstream/)\S+)"
    r"|^Everything up-to-date|^ *- \[deleted\]",
    r"^ *! \[|failed to push|^fatal: .*(?:remote|upstream branch|unable to access|Authentication)",
)
_FORGE = Kind(
    r"(?:gh|glab) (?:pr|mr|issue|release|repo|gist|workflow) "
    r"(?:create|comment|note|review|merge|close|reopen|ready|edit|update|upload|delete|fork|run)\b",
    r"^ *(https?://\S+)$|^✓ (?:Closed|Reopened|[\w ]*[Mm]erged) ",
    _REFUSED,
)
_FORGE_API = Kind(
    r"(?:gh|glab) api (?:(?=.*graphql).*\bmutation\b|(?!.*(?:graphql|(?:-X|--method)[ =]?GET))"
    r".*(?:(?:-X|--method)[ =]?(?:POST|PUT|PATCH|DELETE)| (?:-[fF]|--(?:raw-)?field|--input) ))",
    r'(https?://[^\s"]+#(?:issuecomment|discussion_r|pullrequestreview)[\w-]+)',
    _REFUSED,
)
_PUBLISH = Kind(
    r"(?:npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|pdm|changeset|vsce|deno)(?: run)? publish\b"
    r"|twine upload|(?:gem|docker|podman|helm) push|(?:hf|huggingface-cli) upload",
    r"^\+ (\S+@\S+)$|^View at:\n(\S+)",
    r"^npm (?:ERR!|error) ",
)
_DEPLOY = Kind(
    r"(?:npm|pnpm|yarn|bun|make|just|task|mise|wrangler|fly|flyctl|netlify|firebase|gcloud|cdk|sam"
    r"|serverless|sls|kamal|vercel|modal)(?: [\w-]+){0,2}? (?:deploy|run release)(?:[:\s]|$)"
    r"|(?:\S*/)?deploy[\w-]*\.sh|vercel .*--prod|kubectl (?:-\S+ (?:\S+ )?)*(?:apply|delete) "
    r"|helm (?:install|upgrade|uninstall) |(?:terraform|tofu) (?:apply|destroy)|pulumi up",
    r"(?i)^(?!.*(?:fail|error)).{0,80}(?:deploy\w* complete|deployed|production:|service url:)"
    r".{0,120}?(https?://\S+)|^ *(https?://\S+)$",
)
_KINDS = (_PUSH, _FORGE, _FORGE_API, _PUBLISH, _DEPLOY)
# A quick test that spares most commands the patterns above.
_CUES = "push|gh |glab |publish|upload|deploy|release|vercel|kubectl|helm|terraform|tofu|pulumi"
_ONLY_TRIES = r" (?:--dry-run|--help|-h|--web)\b"
_ERROR = r"(?i)^(?:error|fatal|aborted)\b|command not found|auth login|verification failed"
# The same through an MCP server, by the names that GitHub's and GitLab's give their tools.
_TOOL = (
    r"(?i)git(?:hub|lab).*[_.-](?:create|add|merge|push|update|submit|delete)_\w*"
    r"(?:pull_request|merge_request|issue|comment|review|release|files?|branch)\w*$"
)


class OutsideAction(NamedTuple):
    command: str  # the part of the whole command that does it
    exit_code: int | None = UNKNOWN
    address: str = ""
    refusal: str = ""  # why it failed, or may have: mostly a line of the output


def is_tool(name: str) -> bool:
    return bool(re.search(_TOOL, name))


def address_in(tool_output: str) -> str:
    """Return the first address of a pull request, an issue or a release in a tool's answer."""
    pattern = r"https?://(?!api\.)[^\s\"\\]+/(?:pull|merge_requests|issues|releases)/[^\s\"\\]+"
    return "".join(re.findall(pattern, tool_output)[:1])


def in_command(command: str, exit_code: int | None = None, output: str = "") -> list[OutsideAction]:
    """Return what the command does outside, each with the outcome that its result shows."""
    if not re.search(_CUES, command):
        return []
    parts, found = shell.split(command)[:MOST_STEPS], []
    for at, part in enumerate(parts):
        call = shell.without_wrappers(part)
        kind = next((kind for kind in _KINDS if re.match(f"(?s){kind.command}", call)), None)
        if kind and not re.search(_ONLY_TRIES, shell.without_quoted(call)):
            found.append(_judged(call, kind, exit_code, parts[at + 1 :], output.replace("\r", "")))
    return found


def _own_status(exit_code: int | None, following: list[str]) -> int | None:
    """Return what the whole command's exit code says of one part, given what follows that."""
    if exit_code is None or exit_code < 0 or exit_code in STOPPED:
        return UNKNOWN
    rest = [part for part in following if part.strip()]
    if exit_code:
        return UNKNOWN if rest else FAILED
    is_chain = {";", "\n", "|", "||", "&"}.isdisjoint(following)
    return DONE if is_chain or not rest else UNKNOWN


def _judged(
    call: str, kind: Kind, exit_code: int | None, following: list[str], output: str
) -> OutsideAction:
    """Add the outcome and the address. The output decides where the status does not."""
    status = _own_status(exit_code, following)
    signs = list(re.finditer(kind.done, output, re.MULTILINE))
    addresses = dict.fromkeys(group for sign in signs for group in sign.groups() if group)
    lines = output.split("\n") if status != DONE else []
    refusal = next((line for line in lines if kind.failed and re.search(kind.failed, line)), "")
    error = next((line for line in lines if re.search(_ERROR, line)), "")
    is_merge = " merge " in f"{call[:20]} "
    if refusal:
        # Of several refs some may go through, and a push may be repeated within one command.
        status = UNKNOWN if signs and kind is _PUSH else FAILED
    elif is_merge and " --auto" in call and status != FAILED:
        status, refusal = UNKNOWN, "it may only be queued"
    elif signs and status is UNKNOWN:
        status = DONE
    elif status == FAILED and (signs or is_merge):
        status, refusal = UNKNOWN, error  # `gh pr merge` may merge, and then fail in its clean-up
    elif status is UNKNOWN and error:
        is_only_piped = following[:1] == ["|"] and {";", "\n", "&&", "||"}.isdisjoint(following)
        status, refusal = FAILED if is_only_piped and not is_merge else UNKNOWN, error
    address = ", ".join(list(addresses)[-MOST_ADDRESSES:])
    return OutsideAction(re.sub(r"\$\(cat\s*\)", "…", call), status, address, refusal)
