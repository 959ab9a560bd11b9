"""Our own members: one JSON document, whose arrays and columns of tokens stand beside it as NumPy files."""

from __future__ import annotations

import json
import math
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from pykeras3r._archive.container import FOLDER, Archive
from pykeras3r._core.checks import describe
from pykeras3r._core.pickling import State
from pykeras3r._core.refusals import damaged
from pykeras3r._core.texts import from_utf8, utf8

MANIFEST = f"{FOLDER}model.json"
_ARRAY, _TEXTS = "$array", "$texts"


def write_manifest(manifest: State, members: Archive) -> None:
    """Each array's member is named after its place in the manifest."""

    def plain(value: Any, place: str) -> Any:
        if isinstance(value, pa.Array):
            data, offsets = utf8(value)
            parts = {"utf8": data[offsets[0] : offsets[-1]], "offsets": offsets - offsets[0]}
            return {_TEXTS: plain(parts, place)}
        if isinstance(value, np.ndarray):
            with members.open(f"{place}.npy", "w") as member:
                np.lib.format.write_array(member, value, (1, 0), allow_pickle=False)
            return {_ARRAY: f"{place}.npy"}
        if isinstance(value, dict):
            return {key: plain(part, f"{place}/{quote(key, '')}") for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [plain(part, f"{place}/{index}") for index, part in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    content = json.dumps(plain(manifest, FOLDER.rstrip("/")), indent=1).encode()
    with members.open(MANIFEST, "w") as member:
        member.write(content)


def read_manifest(members: Archive) -> State:
    unused = dict(members.entries)  # each is read once, so that memory stays in proportion to the file

    def revive(value: dict[str, Any]) -> Any:
        if _ARRAY in value:
            return _read_array(members, value[_ARRAY], unused.pop(value[_ARRAY]).file_size)
        if _TEXTS in value:
            data, offsets = value[_TEXTS]["utf8"], value[_TEXTS]["offsets"]
            texts = from_utf8(data, offsets.astype(np.int64, casting="no"))
            texts.validate(full=True)
            return texts
        return value

    return json.loads(members.read(MANIFEST), object_hook=revive)


def _read_array(members: Archive, name: str, size: int) -> np.ndarray:
    with members.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != size - member.tell():
            raise damaged(f"its member {describe(name)} does not hold the numbers that it announces")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
