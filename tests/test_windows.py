"""The installed command on the Windows build of Python, under Wine. There is no git there."""

import json
import os
import shutil
import subprocess
import time
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.hosts.killed_run import sql
from tests.project import Project
from tests.transcripts import OpenCode
from tests.whole_transcripts import VsCode, put

pytestmark = pytest.mark.windows
WINDOWS = Path(__file__).parent.parent / ".windows"
SLEEP = "import os, time; print(os.getpid(), flush=True); input()"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Machine:
    def __init__(self, prefix):
        folders = (WINDOWS, WINDOWS / "Scripts", WINDOWS / "Library/bin")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(prefix),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(prefix / "wine"),
            "WINEDEBUG": "-all",
            "WINEPATH": ";".join(map(windows_path, folders)),
        }
        self.drive = self.root = prefix / "wine/drive_c"
        self.run("wineboot", "--init", cwd=prefix)

    def run(self, *argv, status=0, stdin="", cwd=None):
        done = subprocess.run(
            ["wine", *map(str, argv)],
            input=stdin.encode(),
            capture_output=True,
            cwd=cwd or self.root,
            env=self.environment,
            timeout=600,
            check=False,
        )
        said = (done.stdout + done.stderr).decode()  # which must be UTF-8, whatever the code page
        assert done.returncode == status, said
        assert "Traceback" not in said
        return said

    def onward(self, *arguments, **options):
        return self.run("onward.exe", *arguments, **options)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.replace("\n", "\r\n").encode())

    def start(self, *argv):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["wine", *argv], cwd=self.root, env=self.environment, **pipes)

    @property
    def folder(self):
        return f"C:\\{self.root.name}"

    @property
    def profile(self):
        return next(path for path in (self.drive / "users").iterdir() if path.name != "Public")


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("windows"))
    [wheel] = (WINDOWS / "wheels").glob("onward-*.whl")
    install = ["python.exe", "-m", "pip", "install", "--no-index", "-f", windows_path(wheel.parent)]
    if not (WINDOWS / "Scripts/pip3.exe").exists():
        machine.run("python.exe", "-m", "ensurepip")
    machine.run(*install, "--force-reinstall", "--no-deps", "onward")
    machine.run(*install, "onward")
    yield machine
    subprocess.run(["wineserver", "-k"], env=machine.environment, check=False)


@pytest.fixture
def pc(machine, request):
    machine.root = machine.drive / f"My 项目 & {zlib.crc32(request.node.name.encode())}"
    machine.write("app/db.py", "def connect():\n    return pool(5)\n\n\ndef close():\n    pass\n")
    machine.onward("start", "Move the 订单 API", "--name", "migrate")
    return machine


def test_a_task_comes_back_from_the_vault_and_undo_works(pc):
    pc.onward("note", "rule", "Keep the sync engine")
    pc.onward("note", "fact", "The pool is small")
    pc.onward("undo")
    (pc.root / ".onward/tasks/migrate/task.md").write_bytes(b"")
    assert "is back from the vault" in pc.onward("resume")
    # The folder itself stays, since Wine 8 gives a project's last change as its birth.
    for path in list((pc.root / ".onward").iterdir()):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    brief = pc.onward("resume")
    assert "Goal: Move the 订单 API" in brief
    assert "Keep the sync engine" in brief
    assert "The pool is small" not in brief


def test_anchors_take_backslashes_any_letter_case_and_either_line_end(pc):
    pc.onward("note", "fact", "It sets the pool", "--at", "app\\db.py:1-2")
    pc.onward("note", "fact", "It closes", "--at", f"{pc.folder.lower()}\\APP\\db.py::close")
    pc.onward("checkpoint", "--now", "Converting")
    anchors = [entry["anchors"] for entry in json.loads(pc.onward("resume", "--json"))["entries"]]
    assert json.dumps(anchors).count("app/db.py") >= 2
    (pc.root / "app/db.py").write_text((pc.root / "app/db.py").read_text().replace("5", "9"))
    drift = pc.onward("resume").partition("## Drift")[2].partition("\n##")[0]
    assert "db.py:1-2" in drift
    assert "close" not in drift


def test_lost_work_is_restored_byte_for_byte(pc):
    pc.write("app/new.py", "x = 1\n\x1a\ny = 2\n")
    before = (pc.root / "app/new.py").read_bytes()
    pc.onward("checkpoint", "--now", "Converting")
    (pc.root / "app/new.py").unlink()
    assert "app/new.py" in pc.onward("resume")
    pc.onward("restore")
    assert (pc.root / "app/new.py").read_bytes() == before


def test_writers_at_once_and_a_reader_that_holds_the_file_lose_nothing(pc):
    hold = (
        "import time; f = open('.onward/tasks/migrate/task.md'); print(flush=True); time.sleep(2)"
    )
    with pc.start("python.exe", "-c", hold) as reader, ThreadPoolExecutor(4) as pool:
        reader.stdout.readline()
        list(pool.map(lambda n: pc.onward("note", "fact", f"Fact number {n}"), range(8)))
    assert pc.onward("show").count("Fact number") == 8


def test_a_check_runs_a_batch_file(pc):
    pc.write(
        "tests.cmd",
        "@echo FAILED tests/test_db.py::test_pool\n@echo 1 failed, 3 passed in 0.1s\n@exit 1\n",
    )
    pc.onward("check", "--", "tests.cmd", status=1)
    assert "1 failed" in pc.onward("resume", "--short")


def test_a_conversation_is_recovered_and_searched(pc):
    slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in pc.folder)
    edit = {
        "type": "tool_use",
        "id": "t",
        "name": "Write",
        "input": {"file_path": f"{pc.folder}\\app\\db.py"},
    }
    result = {"type": "tool_result", "tool_use_id": "t", "content": "ok"}
    said = [
        ("user", "Never drop the 表. Widen the pool"),
        ("assistant", [edit]),
        ("user", [result]),
    ]
    now, cwd = time.strftime("%FT%T.999Z", time.gmtime()), "c" + pc.folder[1:]  # as VS Code has it
    records = (
        {
            "type": role,
            "cwd": cwd,
            "sessionId": "abcd1234",
            "timestamp": now,
            "message": {"role": role, "content": content},
        }
        for role, content in said
    )
    pc.write(
        pc.profile / f".claude/projects/{slug}/abcd1234.jsonl",
        "".join(json.dumps(r) + "\n" for r in records),
    )
    brief = pc.onward("resume", "--from", "abcd1234")
    assert "Widen the pool" in brief
    assert "app/db.py" in brief
    assert "Never drop the 表" in pc.onward("recall", "drop")


@pytest.mark.parametrize("host", ["opencode", "vscode"])
def test_a_host_spells_the_folder_in_its_own_way(pc, host):
    if host == "opencode":
        home = Project(pc.root, pc.profile)
        agent = OpenCode(home).user("Widen the pool")
        sql(agent.path, "UPDATE session SET directory = ?", f"C:/{pc.root.name}")
    else:
        agent = VsCode(Project(pc.root, pc.profile / "elsewhere")).user("Widen the pool")
        uri = {"scheme": "file", "path": f"/c:/{pc.root.name}/app/db.py"}
        agent.part(kind="textEditGroup", uri=uri)
        window = pc.profile / "AppData/Roaming/Code/User/workspaceStorage/one"
        shutil.copytree(agent.path.parents[1], window)
        put(window / "workspace.json", {"folder": f"file:///c%3A/{quote(pc.root.name)}"})
    (found,) = json.loads(pc.onward("conversations", "--json"))["conversations"]
    assert (found["id"], found["files"]) == (agent.id, ["app/db.py"] * (host == "vscode"))


def test_cursors_hook_and_an_mcp_root_name_the_folder_as_a_uri_does(pc):
    payload = {"conversation_id": "c1", "workspace_roots": [f"/c:/{pc.root.name.upper()}"]}
    reply = pc.onward("hook", "cursor", "sessionStart", stdin=json.dumps(payload), cwd=pc.drive)
    assert "Move the 订单 API" in json.loads(reply)["additional_context"]
    # What the server does with a root, since the server itself does not load in every Wine.
    script = "from onward.base.places import *; print(ascii(real(from_host(input()))))"
    root = pc.run("python.exe", "-c", script, stdin=f"file:///c%3A/{quote(pc.root.name)}")
    assert root.strip() == ascii(pc.folder)


def test_claudes_packaged_app_is_found_and_gets_the_server(pc):
    folder = pc.profile / "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude"
    folder.mkdir(parents=True)
    assert "Claude apps" in pc.onward("init", "--user", "--yes")
    config = json.loads((folder / "claude_desktop_config.json").read_text())
    assert config["mcpServers"]["onward"]["command"].lower().endswith("\\onward.exe")
    pc.onward("uninstall", "--yes")
    assert list(folder.iterdir()) == []


def test_update_mends_a_hook_that_only_a_posix_shell_takes(pc):
    old = {"hooks": [{"type": "command", "command": "onward hook codex 2>/dev/null || true"}]}
    pc.write(".codex/hooks.json", json.dumps({"hooks": {"Stop": [old]}}))
    pc.onward("update")
    assert "/dev/null" not in (pc.root / ".codex/hooks.json").read_text()
    assert "does not answer" not in pc.onward("doctor")


def test_hooks_run_through_cmd_and_come_out_again(pc):
    pc.onward("init", "--agent", "codex,gemini-cli,cursor", "--yes")
    hooks = json.loads((pc.root / ".codex/hooks.json").read_text())["hooks"]
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": pc.folder}
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    reply = pc.run("cmd", "/c", command, stdin=json.dumps(payload, ensure_ascii=False))
    assert "Move the 订单 API" in json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    pc.onward("uninstall", "--yes")
    assert {path.name for path in pc.root.iterdir()} == {".onward", "app"}


def test_a_process_is_seen_to_run_and_to_end(pc):
    with pc.start("python.exe", "-c", SLEEP) as job:
        pc.onward("note", "waiting", "Training", "--pid", int(job.stdout.readline()))
        assert "running" in pc.onward("resume", "--short")
        job.communicate(b"\n")
    assert "ended" in pc.onward("resume", "--short")


def test_a_detached_run_records_its_score_and_is_plotted(pc):
    pc.write("train.py", "print('oof=0.81')\n")
    run = ["experiment", "run", "更宽", "--score", "oof", "--detach"]
    pc.onward(*run, "--", "python.exe", "train.py")
    assert any("0.81" in pc.onward("experiment", "list") for _ in range(30))
    pc.onward("experiment", "plot", "--out", "a.svg")
    assert "0.81" in (pc.root / "a.svg").read_text()
    pc.onward("report", "--out", "page.html")
    assert "更宽" in (pc.root / "page.html").read_text()


def test_notes_go_out_and_plans_come_in(pc):
    pc.onward("export", "--layout", "agent")
    assert "订单" in (pc.root / ".agent/plan.md").read_text()
    pc.onward("skill", "--zip", "skill.zip")
    assert "onward/SKILL.md" in zipfile.ZipFile(pc.root / "skill.zip").namelist()
    pc.write(".kiro/specs/post/tasks.md", "- [ ] Weigh\n- [ ] Price\n")
    pc.onward("import", ".kiro\\specs\\post")
    pc.write(".kiro/specs/post/tasks.md", "- [x] Weigh\n- [ ] Price\n")
    assert "1 of 2 steps" in pc.onward("resume", "post")
    pc.onward("purge", "--yes")
    assert not (pc.root / ".onward").exists()


def test_the_mcp_server_answers(pc):
    if not (pc.drive / "windows/system32/bcryptprimitives.dll").exists():
        pytest.skip("this Wine is too old for libraries written in Rust, which the MCP SDK has")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "x", "version": "1"},
    }
    sent = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "resume", "arguments": {}}},
    ]
    with pc.start("onward.exe", "mcp") as server:
        server.stdin.write(
            "".join(json.dumps({"jsonrpc": "2.0"} | m) + "\n" for m in sent).encode()
        )
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
    assert "Move the 订单 API" in replies[1]["result"]["content"][0]["text"]
