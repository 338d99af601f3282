"""Take a shell command apart: what checks the work, what changes it, and what is Onward's own."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from onward.base.text import clip

_WRAPPER = (
    r"(?:\w+=\S*|env|time|sudo|nice|timeout \S+|npx|bunx|uvx|xvfb-run"
    r"|(?:uv|poetry|pdm|hatch|pipenv|conda|coverage) run(?: --?\S+)*|(?:bundle|pnpm) exec"
    r"|(?:\S*/)?(?:python[\d.]*|py|node|bash|sh)(?: -[A-Za-z]\b(?: (?:error|ignore)\S*)?)*) +"
)
_TOOLS = (
    r"(?:go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mise|mvnw?|gradlew?|dotnet|swift|mix|rake"
    r"|node|bazel|flutter|manage\.py)"
)
_TESTS = (
    r"(?:pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|gotestsum"
    rf"|playwright test|{_TOOLS}(?: +\S+){{0,3}}? +(?:--|nex)?tests?(?:[:_-]\S*)?"
    r"|(?:\S*[_-])?tests?(?:[_-]\S*)?\.(?:py|sh|js))"
)
_BUILDS = (
    r"(?:ruff check|mypy|pyright|flake8|pylint|eslint|tsc|golangci-lint|rubocop|shellcheck"
    rf"|pre-commit run|{_TOOLS}(?: +\S+){{0,2}}? +"
    r"(?:build|compile|lint|vet|clippy|fmt|(?:type-?)?check|verify|run ci)(?::\S*)?)"
)
_CHECK = rf"(?:{_WRAPPER})*(?:\S*/)?(?:(?P<tests>{_TESTS})|{_BUILDS})(?:\s|$)"
_CUES = (  # a quick test that spares most commands the pattern above
    r"test|spec|[tn]ox|mocha|bats|php|lint|build|compile|vet|check|clippy|mypy|pyright|flake|tsc"
    r"|rubo|pre-c|verify|run ci"
)
_HEREDOC = r"""(?s)<<-? ?["']?(\w+)["']?([^\n]*)\n.*?\n\s*\1(?=\n|$)"""
_SEGMENT = r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^'"\\&|;\n]|(?<=>)&|&(?=>))++|&&|\|\||[&|;\n]"""
_CHANGES = (
    r"(?:^|[;&|(\n] *)(?:git (?:-C \S+ )?(?:commit|push|pull|merge(?!-)|rebase|checkout|switch"
    r"|reset|revert|tag -|cherry-pick|stash(?! list| show)|branch -[dDm]|worktree add)"
    r"|gh \w+ (?:create|merge|comment|close|edit)|(?:rm|mv|cp|mkdir|touch|tee|chmod) |sed -i"
    r"|cat >|\w+ (?:run )?(?:install|publish|deploy)\b)"
)
READS = frozenset("cat sed grep rg head tail nl ls find wc".split())
LOOKS = READS | {"git", "gh", "echo", "printf", "awk", "curl"}
MOVES = ("cd", "pushd", "Push-Location", "Set-Location")
PREPARES = ("source", ".", "export")
RUNS_NOTHING = frozenset("--version --help -h --collect-only --co --list --no-run".split())
MAX_LENGTH = 600
STEP_BYTES = 70


class Checking(NamedTuple):
    command: str  # only the parts that check, so it is safe to run again
    folder: str  # where they ran, as given to `cd`
    kind: str  # "tests", "build" (linters too), or "maybe" if only the output can tell
    own_status: bool  # whether the whole command's exit status is theirs


def checking(command: str, output: str) -> Checking | None:
    if command.partition(" ")[0] in LOOKS and not (
        "&" in command or ";" in command or "\n" in command
    ):
        return None
    tail = output[-400:]
    sounds_like_tests = " pass" in tail or " failed" in tail or "\nRan " in tail
    if not (sounds_like_tests or re.search(_CUES, command)):
        return None
    if "<<" in command:
        command = re.sub(_HEREDOC, r"\2", command[:50_000])
    if len(command) > MAX_LENGTH or re.search(r"git (?:stash|checkout|switch)\b", command):
        return None  # it may have run on another tree than the one that is here now
    return _pick(command, sounds_like_tests)


def split(command: str) -> list[str]:
    """Split a command into its simple commands and the signs between them, less here-documents."""
    if "<<" in command:
        command = re.sub(_HEREDOC, r"\2", command[:50_000])
    return re.findall(f"(?s){_SEGMENT}", command.replace("\\\n", ""))


def has_own_status(command: str) -> bool:
    """Whether exit status 0 says that all of it worked."""
    return {"|", "||", ";", "\n"}.isdisjoint(split(command.strip()[:5_000]))


def without_wrappers(part: str) -> str:
    """Return a simple command from its program on, as `npm test` for `CI=1 time npm test 2>&1`."""
    lead = rf"[\s(]*(?:(?:do|then|else|if|!|\S+ run --) +|\w+=\"?\$\(|\$\w+ = |{_WRAPPER})*"
    return re.sub(f"^{lead}", "", part).strip().removesuffix(" 2>&1")


def gist(command: str) -> str:
    """Shorten a command to the start of each step, without a first `cd` and variables."""
    command = re.sub(r"^cd \S+ *(?:&&|;|\n)| 2>&1", "", command)
    steps = [re.sub(r"^\s*(?:env )?(?:\w+=[^\s$]* )+", "", part) for part in split(command)]
    limit = STEP_BYTES if len(steps) > 1 else MAX_LENGTH
    return " ".join(clip(step, limit) or ";" for step in steps).replace(" ; ", "; ").strip("; ")


def without_quoted(part: str) -> str:
    """Replace each quoted argument by a letter, so that no word in it counts as a command."""
    return re.sub(r"""'[^']*'|"[^"]*\"""", "Q", part)


def files_named(command: str) -> list[str]:
    """Return the arguments that look like the paths of files."""
    words = re.split(r"[\s;|&]+", without_quoted(command))
    return [word for word in words if re.fullmatch(r"[\w./@~][\w./@~-]*\w\.[A-Za-z]\w{0,7}", word)]


def changes_something(command: str) -> bool:
    """Whether it is known to do more than look."""
    return bool(re.search(_CHANGES, command[:2_000]))


def only_reads(command: str) -> bool:
    """Whether it only prints files, so that nothing hangs on its outcome."""
    parts = (part.split() for part in split(command) if part.strip("&|;\n "))
    return all(words[0] in (*READS, *MOVES) for words in parts) and not changes_something(command)


def commits(command: str) -> bool:
    return "git commit" in command


def switched_to(command: str, output: str) -> str:
    """The branch that git says it has checked out, unless that was in some other folder."""
    if "Switched to " not in output or "cd " in command or " -C " in command:
        return ""
    return "".join(re.findall(r"(?m)^Switched to (?:a new )?branch '(.+)'", output)[-1:])


def without_onward(command: str) -> str:
    """Less Onward's own commands, which only speak of things. What `check` runs stays."""
    if "onward" not in command:
        return command
    own = rf"[\s(]*(?:{_WRAPPER})*(?:\S*/)?onward\s+(?:-C \S+ +)?(?!check\s)"

    def is_own(line: str) -> bool:
        return any(re.match(own, part[:500]) for part in re.findall(f"(?s){_SEGMENT}", line))

    def without_input(heredoc: re.Match[str]) -> str:
        line = command[command.rfind("\n", 0, heredoc.start()) + 1 : heredoc.start()] + heredoc[2]
        return heredoc[2] if is_own(line) else heredoc[0]

    parts = re.findall(f"(?s){_SEGMENT}", re.sub(_HEREDOC, without_input, command))
    feeds = [at - 2 for at, part in enumerate(parts) if is_own(part) and parts[at - 1] == "|"]
    texts = {at for at in feeds if parts[at].split()[:1] in (["echo"], ["printf"])}
    return "".join(part for at, part in enumerate(parts) if not is_own(part) and at not in texts)


@lru_cache(maxsize=256)  # an agent runs the same tests again and again
def _pick(command: str, sounds_like_tests: bool) -> Checking | None:
    tokens = re.findall(f"(?s){_SEGMENT}", command)
    parts: list[str] = []
    kinds: set[str] = set()
    folder, first, last, has_moved_on = "", len(tokens), 0, False
    for at, token in enumerate(tokens):
        part = token.replace("\\\n", "").strip(" \t()").removesuffix(" 2>&1")
        program, _, rest = part.partition(" ")
        if not part.strip("&|;\n") or tokens[at - 1] == "|":
            continue
        has_checked = bool(kinds - {"maybe"})
        if program in MOVES and has_checked:
            has_moved_on = True
        elif program in MOVES:  # whatever ran before it, such as `pwd`, was no test
            folder = posixpath.join(folder, rest.strip("'\""))
            parts = [part for part in parts if part.partition(" ")[0] in PREPARES]
            kinds, first = set(), len(tokens)
        elif program in PREPARES and not kinds:
            parts.append(part)
        elif kind := _kind(part, program, sounds_like_tests):
            if has_moved_on and kind != "maybe":
                return None  # one output holds the results of two places
            parts.append(part)
            kinds.add(kind)
            first, last = min(first, at), at
    if not kinds or (kinds == {"maybe"} and len(parts) > 1):
        return None
    if kinds != {"maybe"}:  # a script that stands beside a known runner is no test
        parts = [p for p in parts if p.partition(" ")[0] in PREPARES or _kind(p, "", False)]
    kind = next(kind for kind in ("tests", "build", "maybe") if kind in kinds)
    is_chain = {";", "\n", "|", "||", "&"}.isdisjoint(tokens[first:last])
    own_status = is_chain and not "".join(tokens[last + 1 :]).strip(" ;\n")
    return Checking(" && ".join(parts), folder, kind, own_status)


def _kind(part: str, program: str, sounds_like_tests: bool) -> str:
    # `onward check` has recorded its command already.
    if program in LOOKS or "onward " in part or not RUNS_NOTHING.isdisjoint(part.split()):
        return ""
    if found := re.match(_CHECK, without_quoted(part)):
        return "tests" if found["tests"] else "build"
    return "maybe" if sounds_like_tests else ""
