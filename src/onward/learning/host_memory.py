"""What Claude Code has saved in its own memory for a project, so that other agents can have it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from onward.base import dates, fs
from onward.conversations import transcript_list
from onward.conversations.project import Project
from onward.errors import OnwardError
from onward.hosts.readers.transcript_format import Source
from onward.model import derived_id
from onward.repo import locate

MOST_FILES = 200
LONGEST = 25_000  # characters of a file; as much as Claude Code loads of its index


class Memory(NamedTuple):
    id: str  # changes with the text
    name: str  # of its file
    date: str
    text: str


def read(project: Project) -> list[Memory]:
    """Return each file's text, redacted."""
    memories = {}
    for path in list(_files(project))[:MOST_FILES]:
        try:
            text = project.scrub(_body(fs.read_text(path))[:LONGEST]).strip()
            date = dates.stamp(os.path.getmtime(path))
        except (OSError, OnwardError) as error:
            project.report(f"Skipped a memory of Claude Code's: {error}")
            continue
        if text:
            memories[text] = Memory(derived_id(text), os.path.basename(path), date, text)
    return list(memories.values())


def _files(project: Project) -> Iterator[str]:
    """Yield them from the folders that Claude Code names after the project's work trees.

    A folder that `autoMemoryDirectory` names is not read, since other projects may share it.
    """
    roots = dict.fromkeys([locate.main_tree(project.root), *project.roots])
    for place in transcript_list.places("claude-code"):
        for root in roots:
            home = os.path.join(place, re.sub("[^A-Za-z0-9]", "-", root))
            folder = os.path.join(home, "memory")
            if os.path.isdir(folder) and _is_shared(project, home):
                project.report(f"Skipped {folder}, since another project has the same folder")
                continue
            paths = (os.path.join(folder, name) for name in sorted(fs.names_in(folder)))
            yield from (path for path in paths if path.endswith(".md") and not os.path.islink(path))


def _is_shared(project: Project, home: str) -> bool:
    """Return whether another project's conversations lie there, as `my_app` shares `my-app`'s."""
    own = {listed.source.path for listed in project.listed}
    paths = (os.path.join(home, name) for name in fs.names_in(home) if name.endswith(".jsonl"))
    others = transcript_list.measured("claude-code", [Source(p, "") for p in paths if p not in own])
    return any(cwd and not project.holds(cwd) for cwd in (one.read_cwd() for one in others))


def _body(text: str) -> str:
    """Leave out the front matter but for its description, and the index's links to other files."""
    front = re.match(r"(?s)---\r?\n(.*?)\n---\s*", text)
    descriptions = re.findall(r"(?m)^description: *(.+)", front[1]) if front else []
    lines = [*descriptions, *text[front.end() if front else 0 :].splitlines()]
    is_link = re.compile(r"\s*[-*] \[[^\]]*\]\([^)]*\.md\)").match
    kept = [line for line in lines if line.strip() and not is_link(line)]
    return "\n".join(kept) if any(not line.startswith("#") for line in kept) else ""
