"""Finding fonts for names that Matplotlib's own font cannot spell, such as Chinese ones."""

from __future__ import annotations

import contextlib
import functools

from matplotlib import font_manager, rcParams
from matplotlib.ft2font import FT2Font

from pykeras3r._core.console import note


def legible(names: list[str]) -> tuple[list[str], list[str]]:
    """The names, and the font families that spell them. A character that no font has becomes its code."""
    usual = FT2Font(font_manager.findfont(font_manager.FontProperties()))
    families, lacking = _cover(frozenset(c for c in "".join(names) if not usual.get_char_index(ord(c))))
    if lacking:
        note(
            f"No installed font has {min(lacking)!r}, so the plot shows such characters as codes. "
            "Install one that does, such as a Noto font."
        )
    codes = {ord(character): ascii(character)[1:-1] for character in lacking}
    return [name.translate(codes) for name in names], [*rcParams["font.family"], *families]


@functools.lru_cache(16)
def _cover(wanted: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    families = []
    # Matplotlib's own list of fonts lacks those installed since its first run.
    paths = font_manager.findSystemFonts() if wanted else []
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Bold" in path, path)):
        with contextlib.suppress(OSError, RuntimeError):  # a font that Matplotlib cannot draw with
            font = FT2Font(path)
            found = {character for character in wanted if font.get_char_index(ord(character))}
            if found and font.scalable and "LastResort" not in path:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                wanted -= found
        if not wanted:
            break
    return families, wanted
