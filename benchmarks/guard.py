"""How often the dead-end guard speaks up about real work that has nothing to do with its entries.

    python -m benchmarks.guard [CORPUS]

Every command and edit in the transcripts is put to the guard as if in a new conversation.
"""

import argparse
import json
from contextlib import suppress
from pathlib import Path

from benchmarks.common import scratch_project
from onward.hosts.hook_payloads import Tool
from onward.tasks.dead_end_guard import against
from onward.workspace.workspace import Workspace
from tests.project import SHARED

TARGET = 0.01
# As agents write them, with everyday code among the particular. None has a --match.
DEAD_ENDS = """\
The `sqlalchemy.future` shim
`functools.lru_cache` on `get_rate`, which kept stale rates
Raising `pool_size` to 50; `pytest -q` still hung
`git rebase -i` to squash the fixups
Running `npm test` with `--runInBand`
Mocking `datetime.now` directly; use `freezegun` instead
`useLayoutEffect` for the scroll position
`pd.read_csv` with `low_memory=False`
Target encoding by `groupby().transform` before the split
`torch.compile` on the decoder
Setting `num_workers=8` in the `DataLoader`
`docker build --squash`
Parsing dates with `strptime`
A global `sync.Mutex` around `cache`
`Promise.all` over every page
`rm -rf node_modules` and reinstalling
`cargo update -p tokio`
`SELECT ... FOR UPDATE` on `orders`
Wrapping `main` in `try`/`except`
`time.sleep` between retries""".split("\n")


def calls(record):
    """The name and the input of each tool call, in any host's records."""
    if isinstance(record, dict):
        name = record.get("name") or record.get("toolName") or record.get("tool")
        given = record.get("state") if isinstance(record.get("state"), dict) else record
        given = given.get("input") or given.get("arguments") or given.get("args")
        if isinstance(name, str) and given:
            with suppress(ValueError, TypeError):
                given = json.loads(given)
            yield name, given
        else:
            yield from calls(list(record.values()))
    elif isinstance(record, list):
        for each in record:
            yield from calls(each)


def records(path):
    text = path.read_text(encoding="utf-8")
    with suppress(ValueError):
        return json.loads(text)
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=SHARED / "corpus/transcripts")
    corpus = parser.parse_args().corpus
    paths = corpus.glob("*/*.jsonl")
    events = [Tool(name, given) for path in paths for name, given in calls(records(path))]
    if not (events := [event for event in events if event.command or event.written]):
        raise SystemExit(f"no commands or edits in {corpus}: give a corpus")
    with scratch_project() as project:
        project.onward("start", "Something else")
        project.notes([{"kind": "dead-end", "text": text} for text in DEAD_ENDS])
        workspace = Workspace(project.root)
        found = [
            against(workspace, e.command or e.written, is_command=bool(e.command)) for e in events
        ]
    warned = list(filter(None, found))
    print(*(f"  {entries[0].text}\n" for entries in warned), sep="", end="")
    edits = sum(bool(event.written) for event in events)
    print(f"{len(warned)} warnings in {len(events) - edits} commands and {edits} edits")
    return len(warned) >= TARGET * len(events)


if __name__ == "__main__":
    raise SystemExit(main())
