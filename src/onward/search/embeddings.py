"""Search by meaning, with the extra `onward[semantic]`. Nothing on a hook's path imports this."""

import os
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from onward.base import fs
from onward.errors import OnwardError
from onward.model import derived_id
from onward.search import note_index
from onward.search.database import using

# The ONNX build of sentence-transformers/all-MiniLM-L6-v2: 90 MB, English, Apache-2.0.
MODEL, DIMENSIONS = "Xenova/all-MiniLM-L6-v2", 384
FILES = ["onnx/model.onnx", "config.json", "special_tokens_map.json"]
FILES += ["tokenizer.json", "tokenizer_config.json"]
SCHEMA = "create table if not exists vectors (key primary key, vector) without rowid;"
LEAST_LIKENESS = 0.25  # something is always nearest, even to a query about nothing in the notes
BATCH, LONGEST_TEXT = 32, 1_000

Vectors = NDArray[numpy.float32]


def likeness(model: str, query: str, texts: dict[int, str], path: str) -> dict[int, float]:
    if not texts:
        return {}
    vectors = using(path, SCHEMA, lambda kept: _vectors(kept, model, [*texts.values()]))
    scores, numbers = vectors @ _embed(model, [query])[0], list(texts)
    best = numpy.argsort(-scores)[: note_index.CANDIDATES]
    return {numbers[at]: float(scores[at]) for at in best if scores[at] >= LEAST_LIKENESS}


def _vectors(database: sqlite3.Connection, model: str, texts: list[str]) -> Vectors:
    """Kept by a hash of the text, so that only what is new is embedded."""
    keys = [derived_id(model, text) + derived_id(text, model) for text in texts]
    known = dict(database.execute("select key, vector from vectors"))
    # Texts of like length make a batch, since each is padded to the longest.
    missing = sorted(
        {k: t for k, t in zip(keys, texts, strict=True) if k not in known}.items(),
        key=lambda pair: len(pair[1]),
    )
    is_quiet = len(missing) <= BATCH or not sys.stderr.isatty()
    for at in track(
        range(0, len(missing), BATCH),
        "Embedding",
        console=Console(stderr=True),
        disable=is_quiet,
    ):
        names, batch = zip(*missing[at : at + BATCH], strict=True)
        rows = {
            name: row.astype(numpy.float16).tobytes()
            for name, row in zip(names, _embed(model, batch), strict=True)
        }
        with database:  # an interrupted first run keeps what it has done
            database.executemany("insert or replace into vectors values (?, ?)", rows.items())
        known |= rows
    with database:
        database.executemany(
            "delete from vectors where key = ?", ((key,) for key in known.keys() - set(keys))
        )
    flat = numpy.frombuffer(b"".join(known[key] for key in keys), numpy.float16)
    return flat.reshape(len(keys), -1).astype(numpy.float32)


def _embed(model: str, texts: Sequence[str]) -> Vectors:
    rows = numpy.array(
        list(load(model).embed([text[:LONGEST_TEXT] for text in texts])), numpy.float32
    )
    unit: Vectors = rows / numpy.linalg.norm(rows, axis=1, keepdims=True)
    return unit


@cache
def load(model: str) -> TextEmbedding:
    """Downloaded once. After that no request is made."""
    if model == MODEL:
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS
        )
    folder = os.environ.get("FASTEMBED_CACHE_PATH") or os.path.join(
        fs.user_folder("data"), "models"
    )
    try:
        own = _downloaded(folder) if model == MODEL else None
        return TextEmbedding(model, cache_dir=folder, specific_model_path=own)
    except Exception as error:  # of the hub, the disk or the runtime, which share no class
        raise OnwardError(f"the model {model} could not be loaded ({error})") from error


def _downloaded(folder: str) -> str:
    """Left to fastembed, a hub that cannot be reached would cost every search 40 seconds."""
    with suppress(OSError):
        path = snapshot_download(
            MODEL, cache_dir=folder, local_files_only=True, allow_patterns=FILES
        )
        if all(os.path.exists(os.path.join(path, name)) for name in FILES):
            return path
    return snapshot_download(MODEL, cache_dir=folder, allow_patterns=FILES)
