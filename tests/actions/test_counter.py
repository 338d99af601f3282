import json
import re

import pytest

from tests.project import SHARED


def count(project, *arguments, status=0):
    done = project.call("counter", "--state", "state.json", *arguments, status=status)
    return json.loads(done.stdout or done.stderr)


def test_the_counter_counts_a_turn_once_and_needs_a_new_checkpoint(folder):
    assert [
        count(folder, "--interval", "2", "tick", "--turn-key", key)["due"] for key in "aab"
    ] == [False, False, True]
    folder.write("cp.md", "Goal: x")
    assert (
        count(folder, "complete", "--checkpoint", "cp.md")["last_checkpoint"]["covered_turns"] == 2
    )
    count(folder, "tick", "--turn-key", "c")
    refusal = {"error": "ValueError", "state_preserved": True}
    assert count(folder, "complete", "--checkpoint", "cp.md", status=1) == refusal
    assert count(folder, "status")["count"] == 1


def recorded_cases():
    path = SHARED / "integrations/turn-counter-cases.json"
    if not path.exists():
        return [pytest.param([], marks=pytest.mark.skip(reason=f"no public test data in {SHARED}"))]
    cases = json.loads(path.read_text(encoding="utf-8"))["cases"]
    return [pytest.param(case["steps"], id=case["name"]) for case in cases]


@pytest.mark.parametrize("steps", recorded_cases())
def test_the_counter_answers_as_the_original_did(folder, steps):
    def general(text):
        text = re.sub(
            r"\d{4}-\d\d-\d\dT[\d:]{8}\+00:00", "<TIME>", text.replace(str(folder.root), "<DIR>")
        )
        return "<USAGE>" if text.startswith("usage:") else text

    def files():
        return {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}

    for step in steps:
        if "write" in step:
            content = bytes.fromhex(step["hex"]) if "hex" in step else step["text"].encode()
            folder.write(step["write"], "")
            (folder.root / step["write"]).write_bytes(content)
        elif "mkdir" in step:
            (folder.root / step["mkdir"]).mkdir()
        elif "symlink" in step:
            (folder.root / step["symlink"]).symlink_to(step["target"])
        else:
            if "<TRACEBACK>" in step["stderr"]:
                step.update(
                    stderr='{"error": "ValueError", "state_preserved": true}\n', state="unchanged"
                )
            before = files()
            done = folder.call("counter", *step["run"], status=step["exit"])
            assert (general(done.stdout), general(done.stderr)) == (step["stdout"], step["stderr"])
            written = [
                general(text.decode()) for path, text in files().items() if text != before.get(path)
            ]
            state = json.dumps(step.get("state_after"), indent=2, ensure_ascii=False) + "\n"
            assert written == ([state] if step["state"] == "written" else [])
