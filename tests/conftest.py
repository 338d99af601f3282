import gc
import os
import shutil
import tempfile

import pytest
from hypothesis import settings

from onward import api
from tests.project import ONWARD, Project, clean_environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
OUTER = dict(os.environ)  # before any test clears it
MEMORY = "/dev/shm"
LEAST_FREE_BYTES = 2**31


def pytest_configure():
    """Keep temporary files in memory, unless TMPDIR names a place: a disk costs a fifth more."""
    if "TMPDIR" not in os.environ and can_hold_tests(MEMORY):
        tempfile.tempdir = MEMORY


def can_hold_tests(folder):
    """Return whether the folder has room and may hold programs. In a container it often may not."""
    if not os.access(folder, os.W_OK):
        return False
    is_executable = not os.statvfs(folder).f_flag & os.ST_NOEXEC
    return is_executable and shutil.disk_usage(folder).free > LEAST_FREE_BYTES


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Spare the garbage collector all that collection loads, which lives to the end anyway."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the real home folder, git settings or conversation."""
    home = tmp_path / "home"
    home.mkdir()
    environment = clean_environment(home)
    for name in set(os.environ) - set(environment) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def folder(home):
    """A project without git."""
    return Project(home / "project", home)


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    home = tmp_path_factory.mktemp("pristine")
    project = Project(home / "project", home)
    project.init()
    project.git("config", "maintenance.auto", "false")  # or each commit starts one more process
    for sample in project.root.glob(".git/hooks/*.sample"):
        sample.unlink()
    return project.root


@pytest.fixture
def repo(folder, pristine):
    """A repository with one commit and no task."""
    shutil.copytree(pristine, folder.root, dirs_exist_ok=True, copy_function=shutil.copy)
    folder.git("update-index", "--refresh")
    return folder


@pytest.fixture
def task(repo):
    """A repository with the task `migrate`."""
    api.start("Move the orders API to SQLAlchemy 2.0", name="migrate", folder=repo.root)
    return repo


@pytest.fixture
def temporary(task, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    task.environment["TMPDIR"] = str(folder)
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def sandboxed(task, home, temporary):
    """Run onward where the data folder is read-only. Root gets a mount, since modes are no bar."""
    (data := home / ".local/share/onward").mkdir(parents=True, exist_ok=True)
    prefix = []
    if os.geteuid() == 0:
        script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
        prefix = ["unshare", "--mount", "sh", "-c", script, data]
        if not shutil.which("unshare") or task.run(*prefix, "true", status=None).returncode:
            pytest.skip("root cannot make a read-only mount here")

    def onward(*arguments, **options):
        task.run("chmod", "-R", "a-w", data)
        try:
            return task.run(*prefix, ONWARD, *arguments, **options).stdout
        finally:
            task.run("chmod", "-R", "u+w", data)

    return onward
