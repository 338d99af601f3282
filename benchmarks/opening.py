"""What the opening costs in a project with 100 real conversations.

    python -m benchmarks.opening

`../shared/histories/score.py` says how good it is.
"""

import importlib.util
import json
import resource
import statistics
import subprocess
import sys
import time
import uuid
from tempfile import TemporaryDirectory

from tests.project import BIN, CHECKOUT

HISTORIES = CHECKOUT.parent / "shared/histories"
PROJECT, RUNS = "context-evaluator", 21


def scorer():
    spec = importlib.util.spec_from_file_location("score", HISTORIES / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def cpu(scene, *argv, given=""):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    options = {"cwd": scene.root, "env": scene.env, "capture_output": True, "text": True}
    subprocess.run(argv, input=given, check=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def hook(scene, event, **fields):
    payload = {"hook_event_name": event, "session_id": str(uuid.uuid4()), "cwd": scene.root}
    return cpu(scene, scene.onward, "hook", "claude-code", given=json.dumps(payload | fields))


def add_a_turn(scene, *, ends):
    """Have the latest conversation go on, so that a start finds something new."""
    talk = scene.earlier[-1]
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
    with scene.path(talk).open("a") as file:
        for role, text in (("user", f"Rename helper {uuid.uuid4()}"), ("assistant", "Renamed.")):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            record = {"type": role, "timestamp": stamp, "message": message}
            print(json.dumps(record), file=file)
    scene.hook("SessionEnd" if ends else "Stop", talk)


def report(scene, label, before=lambda: None):
    bare, starts, tools = [], [], []
    for _ in range(RUNS):
        before()
        starts.append(hook(scene, "SessionStart", source="startup"))
        tools.append(hook(scene, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
        bare.append(cpu(scene, sys.executable, "-c", "pass"))
    unit = statistics.median(bare)
    start, tool = statistics.median(starts) / unit, statistics.median(tools) / unit
    print(f"{label:48}start {start:4.1f}x, silent tool hook {tool:3.1f}x")


def main():
    score = scorer()
    score.os.environ["ONWARD_BIN"] = str(BIN)
    labels = json.loads((HISTORIES / "labels.json").read_bytes())
    (project,) = (one for one in labels if one["name"] == PROJECT)
    files = score.unpack(project)
    talks = [score.Conversation(one, files[one["id"]]) for one in project["conversations"]]
    talks.sort(key=lambda talk: talk.start)
    with TemporaryDirectory() as home:
        scene = score.Scene(home, talks[-1], talks)
        print(
            f"First start, {len(scene.earlier)} conversations: {hook(scene, 'SessionStart'):.1f} s"
        )
        report(scene, "Nothing new")
        report(scene, "After a conversation that was closed", lambda: add_a_turn(scene, ends=True))
        report(scene, "Beside one that is open", lambda: add_a_turn(scene, ends=False))
        note = {"kind": "rule", "text": "Update the changelog with each commit"}
        note |= {"quote": "commit and update changelog", "match": ["git commit"]}
        cpu(scene, scene.onward, "learn", "--input", "-", given=json.dumps({"notes": [note]}))
        report(scene, "With a learnt rule, and nothing new")


if __name__ == "__main__":
    main()
