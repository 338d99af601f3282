"""Search by meaning, with the extra `onward[semantic]`. Nothing on a hook's path imports this."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

from onward.base import fs
from onward.conversations.sqlite_file import transaction
from onward.errors import OnwardError
from onward.model import derived_id
from onward.search.index import Index, Scores, with_progress

# The ONNX build of sentence-transformers/all-MiniLM-L6-v2: 90 MB, English, Apache-2.0.
MODEL, DIMENSIONS = "Xenova/all-MiniLM-L6-v2", 384
FILES = ["onnx/model.onnx", "config.json", "special_tokens_map.json"]
FILES += ["tokenizer.json", "tokenizer_config.json"]
LEAST_LIKENESS = 0.25  # something is always nearest, even to a query about nothing in the notes
BATCH, LONGEST_TEXT = 32, 1_000

Vectors = NDArray[numpy.float32]


def nearest(index: Index, model: str, query: str, most: int) -> Scores:
    """Return the documents that are nearest to the query, each with its cosine likeness."""
    gists = index.latest("gist", most=index.kind.most_embedded)
    if not gists:
        return {}
    likeness = _vectors(index, model, list(gists.values())) @ _embed(model, [query])[0]
    places = list(gists)
    best = numpy.argsort(-likeness)[:most]
    return {places[row]: float(likeness[row]) for row in best if likeness[row] >= LEAST_LIKENESS}


def _vectors(index: Index, model: str, texts: list[str]) -> Vectors:
    """Return a row for each text. They are kept by a hash, so that only new texts are embedded."""
    keys = [derived_id(model, text) + derived_id(text, model) for text in texts]
    text_of = dict(zip(keys, texts, strict=True))
    known = dict(index.run("select key, vector from {}_vectors"))
    # Texts of like length make a batch, since each is padded to the longest.
    missing = sorted(text_of.keys() - known.keys(), key=lambda key: len(text_of[key]))
    batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
    for batch in with_progress(batches, "Embedding", is_slow=len(batches) > 1):
        rows = _embed(model, [text_of[key] for key in batch]).astype(numpy.float16)
        with transaction(index.database):  # an interrupted first run keeps what it has done
            for key, row in zip(batch, rows, strict=True):
                known[key] = row.tobytes()
                index.run("replace into {}_vectors values (?, ?)", key, known[key])
    if unused := known.keys() - text_of.keys():
        with transaction(index.database):
            for key in unused:
                index.run("delete from {}_vectors where key = ?", key)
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
    """Load the model, downloading it the first time."""
    if model == MODEL:
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS
        )
    folder = os.environ.get("FASTEMBED_CACHE_PATH") or os.path.join(
        fs.user_folder("data"), "models"
    )
    try:
        path = _downloaded(folder) if model == MODEL else None
        return TextEmbedding(model, cache_dir=folder, specific_model_path=path)
    except Exception as error:  # of the hub, the disk or the runtime, which share no class
        raise OnwardError(f"the model {model} could not be loaded ({error})") from error


def _downloaded(folder: str) -> str:
    """Return the folder of the default model, asking the hub only if it is incomplete.

    Left to fastembed, a hub that cannot be reached would cost every search 40 seconds.
    """
    with suppress(OSError):
        path = snapshot_download(
            MODEL, cache_dir=folder, local_files_only=True, allow_patterns=FILES
        )
        if all(os.path.exists(os.path.join(path, name)) for name in FILES):
            return path
    return snapshot_download(MODEL, cache_dir=folder, allow_patterns=FILES)
