"""An explanation: a data frame that also shows as highlighted text, in a terminal and in a notebook."""

from __future__ import annotations

import html
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykeras3r._core.console import is_terminal, is_watched, printable, printed
from pykeras3r._core.pickling import Pickled, State

_FOR, _AGAINST = (0, 114, 178), (213, 94, 0)  # blue and orange, which colour-blind readers tell apart
_FAINTEST = 0.1
_SHOWN_PASSAGES, _SHOWN_WORDS = 20, 2000


class Passage(NamedTuple):
    """One text, explained for one label."""

    heading: str
    text: bytes
    spans: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, heading: str, columns: Sequence[Passage]) -> Passage:
        """A row's columns one after another, each behind its own heading, which has no weight."""
        text, spans, weights = b"", [], []
        for column in columns:
            name = f"{column.heading}:".encode()
            spans += [np.array([[0, len(name)]]) + len(text), column.spans + len(text) + len(name) + 1]
            weights += [np.zeros(1), column.weights]
            text += b"%b %b " % (name, column.text)
        return cls(heading, text, np.concatenate(spans), np.concatenate(weights))

    def painted(self, escape: Callable[[str], str], paint: Callable[[str, float, float], str]) -> str:
        strongest = max(np.abs(self.weights).max(initial=0), 1e-9)
        parts, at = [], 0
        for (start, stop), weight in zip(self.spans[:_SHOWN_WORDS], self.weights, strict=False):
            word, strength = escape(self.text[start:stop].decode()), abs(weight) / strongest
            parts += [
                " " * int(0 < at < start),
                paint(word, weight, strength) if strength >= _FAINTEST else word,
            ]
            at = stop
        return "".join(parts) + " ..." * (len(self.spans) > _SHOWN_WORDS)


class Explanation(Pickled, pd.DataFrame):
    """Sorting or filtering it gives a plain data frame."""

    _metadata = ["passages"]  # noqa: RUF012
    passages: list[Passage]

    def state(self) -> State:
        return {"frame": pd.DataFrame(self), "passages": list(map(tuple, self.passages))}

    @classmethod
    def from_state(cls, state: State) -> Explanation:
        explanation = cls(state["frame"])
        explanation.passages = [Passage(*passage) for passage in state["passages"]]
        return explanation

    def highlighted(self) -> str:
        """The texts, coloured for a terminal."""
        return "\n".join(f"{printable(p.heading)}\n{p.painted(printable, _ansi)}" for p in self.passages)

    def highlighted_html(self) -> str:
        """The texts, coloured for a web page."""
        return "".join(
            f"<p><b>{_html_text(p.heading)}</b><br>{p.painted(_html_text, _mark)}</p>" for p in self.passages
        )

    __str__ = printed

    def __repr__(self) -> str:
        table = "\n".join(map(printable, super().__repr__().split("\n")))
        on_terminal = is_watched() and is_terminal(sys.stdout)
        return f"{self.highlighted()}\n\n{table}" if on_terminal and self._is_short() else table

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_() or ""
        # Without these classes, a notebook would typeset whatever stands between two dollar signs.
        shown = self.highlighted_html() + table if self._is_short() else table
        return f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'

    def _is_short(self) -> bool:
        return len(self.passages) <= _SHOWN_PASSAGES


def _html_text(text: str) -> str:
    return html.escape(printable(text))


def _ansi(word: str, weight: float, strength: float) -> str:
    colour = (round(255 + (channel - 255) * 0.7 * strength) for channel in (_FOR if weight > 0 else _AGAINST))
    return f"\x1b[30;48;2;{';'.join(map(str, colour))}m{word}\x1b[0m"


def _mark(word: str, weight: float, strength: float) -> str:
    colour = ",".join(map(str, _FOR if weight > 0 else _AGAINST))
    return f'<span title="{weight:+.3f}" style="background:rgba({colour},{0.7 * strength:.2f})">{word}</span>'
