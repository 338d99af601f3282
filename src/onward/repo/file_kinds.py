"""Which files count as a project's source, which as its data, and which as litter."""

import os
from typing import NamedTuple

from onward.base import fs
from onward.layout_table import EXPORTED
from onward.model import digest

FINGERPRINT_LENGTH = 16
MAX_SOURCE_BYTES = 2**20
MAX_MANIFEST_FILES = 5_000
MAX_WALKED_FILES = 100_000
READ_WHOLE_BYTES = 8 * 2**20

TRACKERS = frozenset(["wandb", "mlruns", "lightning_logs", "catboost_info"])
# What tools leave behind. Running the tests must not make their own result outdated.
LITTER = TRACKERS.union(
    """.git .onward __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv
    venv node_modules site-packages .ipynb_checkpoints .cache .coverage htmlcov .DS_Store""".split()
)
# What `python -m venv .` puts beside the source.
ENVIRONMENT = frozenset("bin etc include lib lib64 scripts share".split())
DATA_FOLDERS = frozenset(
    """data dataset datasets input inputs output outputs models checkpoints weights logs runs
    submissions build dist target env""".split()
)
DATA_SUFFIXES = frozenset(
    """csv tsv parquet feather arrow jsonl npy npz h5 hdf5 pkl pickle joblib pt pth ckpt onnx bin
    safetensors gguf tfrecord db sqlite dat zip gz bz2 xz zst tar 7z png jpg jpeg gif tif tiff webp
    dcm nii wav mp3 ogg flac mp4 pdf xlsx log out pyc so o""".split()
)
CODE_SUFFIXES = frozenset(
    """py pyi ipynb r jl js jsx mjs cjs ts tsx vue svelte go rs java kt scala c h cc cpp hpp cu cs
    swift rb php sh sql yaml yml toml cfg ini""".split()
)


def suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def is_litter(path: str) -> bool:
    return not LITTER.isdisjoint(path.split("/")) or fs.is_draft(path)


def is_log(path: str) -> bool:
    """Tell whether this is a run's output, such as `train.out`, `app.log.1` or `logs/run.txt`."""
    *folders, name = path.lower().split("/")
    return suffix(name) in ("out", "err") or "log" in name.split(".") or "logs" in folders


def is_notes(path: str) -> bool:
    """Tell whether Onward keeps or exports notes there. Saving notes is no change to the code."""
    folder, _, name = path.rpartition("/")
    parent, _, last = folder.rpartition("/")
    if last.startswith("20") and last.replace("_", "").isdigit():  # a session, named by its time
        folder = f"{parent}/*"
    return (folder, name) in EXPORTED or path.startswith(".onward/")


def is_data(path: str) -> bool:
    """Tell whether this is a data file. Code and settings never are, even in `models/`."""
    kind = suffix(path)
    in_data_folder = not DATA_FOLDERS.isdisjoint(path.lower().split("/")[:-1])
    return kind in DATA_SUFFIXES or (in_data_folder and kind not in CODE_SUFFIXES)


def is_code(path: str) -> bool:
    """Tell whether this decides what a run does. The settings that it writes out do not."""
    *folders, name = path.lower().split("/")
    if suffix(name) in ("yaml", "yml", "toml", "cfg", "ini"):
        return DATA_FOLDERS.isdisjoint(folders)
    if suffix(name) == "json":
        return path.lower().startswith("conf")
    return suffix(name) in CODE_SUFFIXES or suffix(name) in ("sbatch", "slurm")


def content_id(content: bytes) -> str:
    """Return the start of the id that git gives these bytes, so the two can be compared."""
    return digest(b"blob %d\0" % len(content) + content).hex()[:FINGERPRINT_LENGTH]


class Walked(NamedTuple):
    """The files of a folder without git, the shallowest first."""

    source: list[str]
    other: list[str]  # data, large files and exported notes
    unwalked: list[str]  # the folders beyond the limit


def walk(root: str, scope: str) -> Walked:
    """List the files under `scope`, but for hidden folders, environments and litter."""
    files = Walked([], [], [])
    folders = [scope]  # grows as subfolders are met
    seen = 0
    for folder in folders:
        if seen > MAX_WALKED_FILES:
            files.unwalked.append(folder)
            continue
        try:
            with os.scandir(os.path.join(root, folder)) as scan:
                children = sorted(scan, key=lambda child: child.name)
        except OSError:
            continue
        if any(child.name in ("pyvenv.cfg", "conda-meta") for child in children):
            if folder != scope:
                continue
            children = [child for child in children if child.name.lower() not in ENVIRONMENT]
        seen += len(children)
        for child in children:
            path = f"{folder}/{child.name}" if folder else child.name
            if is_litter(child.name):
                continue
            if child.is_dir(follow_symlinks=False):
                if not child.name.startswith("."):
                    folders.append(path)
            elif is_data(path.removeprefix(scope)) or is_notes(path) or _is_too_large(child):
                files.other.append(path)
            else:
                files.source.append(path)
    return files


def _is_too_large(child: os.DirEntry[str]) -> bool:
    try:
        size = child.stat(follow_symlinks=False).st_size
    except OSError:
        return True
    # A notebook is code, however large its saved output makes it.
    return size > MAX_SOURCE_BYTES and suffix(child.name) not in CODE_SUFFIXES
