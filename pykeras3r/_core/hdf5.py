"""The check that an HDF5 file holds plain arrays of numbers, all of them inside itself."""

from __future__ import annotations

import io
from typing import IO, Any

from pykeras3r._core.checks import describe
from pykeras3r._core.refusals import damage, damaged


@damage(Exception)
def count_weights(content: IO[bytes]) -> int:
    """How many numbers the file holds. No array is read, and no link is followed."""
    import h5py

    numbers, size, held = 0, 0, content.seek(0, io.SEEK_END)
    with h5py.File(content, "r") as file:
        waiting, seen = [file], set()
        while waiting:
            group = waiting.pop()
            for name in group:
                if "/" in name or group.get(name, getlink=True, getclass=True) is not h5py.HardLink:
                    raise damaged(f"its weights link to another place at {describe(name)}")
                item = group[name]
                if item.id in seen:
                    raise damaged(f"its weights reach {describe(name)} twice")
                seen.add(item.id)
                if isinstance(item, h5py.Group):
                    waiting.append(item)
                elif _is_plain(item):
                    numbers, size = numbers + item.size, size + item.nbytes
                else:
                    raise damaged(f"its weights {describe(item.name)} are not numbers stored in the file")
    if size > held:
        raise damaged(f"its weights announce {size:,} bytes and hold {held:,}")
    return numbers


def _is_plain(array: Any) -> bool:
    """One unfiltered block: that rules out external and virtual storage, and the plug-ins of filters."""
    from h5py import h5d

    storage = array.id.get_create_plist()
    return (
        storage.get_layout() == h5d.CONTIGUOUS
        and not storage.get_external_count()
        and not storage.get_nfilters()
        and (array.dtype.kind in "biuf" or array.dtype == "V2")  # the latter is how bfloat16 is stored
        and array.id.get_storage_size() == array.nbytes
    )
