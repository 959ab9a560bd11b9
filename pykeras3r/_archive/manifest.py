"""Our own members: one JSON document, whose arrays and columns of tokens stand beside it as NumPy files."""

from __future__ import annotations

import io
import json
import math
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from pykeras3r._archive.container import FOLDER
from pykeras3r._core.checks import describe
from pykeras3r._core.refusals import damaged
from pykeras3r._core.texts import from_utf8, utf8

MANIFEST = f"{FOLDER}model.json"
_ARRAY, _TEXTS = "$array", "$texts"


def manifest_members(manifest: dict[str, Any]) -> dict[str, bytes]:
    """Each array's member is named after its place in the manifest."""
    arrays = {}

    def plain(value: Any, place: str) -> Any:
        if isinstance(value, pa.Array):
            data, offsets = utf8(value)
            parts = {"utf8": data[offsets[0] : offsets[-1]], "offsets": offsets - offsets[0]}
            return {_TEXTS: plain(parts, place)}
        if isinstance(value, np.ndarray):
            content = io.BytesIO()
            np.save(content, value, allow_pickle=False)
            arrays[f"{place}.npy"] = content.getvalue()
            return {_ARRAY: f"{place}.npy"}
        if isinstance(value, dict):
            return {key: plain(part, f"{place}/{quote(str(key), '')}") for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [plain(part, f"{place}/{index}") for index, part in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    return {MANIFEST: json.dumps(plain(manifest, FOLDER.rstrip("/")), indent=1).encode(), **arrays}


def read_manifest(members: dict[str, bytes]) -> dict[str, Any]:
    unused = dict(members)  # each is read once, so that memory stays in proportion to the file

    def revive(value: dict[str, Any]) -> Any:
        if _ARRAY in value:
            return _read_array(unused.pop(value[_ARRAY]), value[_ARRAY])
        if _TEXTS in value:
            data, offsets = value[_TEXTS]["utf8"], value[_TEXTS]["offsets"]
            texts = from_utf8(data, offsets.astype(np.int64, casting="no"))
            texts.validate(full=True)
            return texts
        return value

    return json.loads(members[MANIFEST], object_hook=revive)


def _read_array(content: bytes, name: str) -> np.ndarray:
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise damaged(f"its member {describe(name)} does not hold the numbers that it announces")
    return np.load(io.BytesIO(content), allow_pickle=False)
