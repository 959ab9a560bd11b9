"""What `fit` returns."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pykeras3r._core.checks import counted
from pykeras3r._core.console import printed
from pykeras3r._core.pickling import Pickled
from pykeras3r._model.epochs import Epochs, format_logs
from pykeras3r._model.text_model import TextModel

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False, kw_only=True)
class History(Epochs, Pickled):
    """The scores of each epoch. It stands in for its model: in a pipe, in print, and for its attributes."""

    model: TextModel

    @property
    def history(self) -> dict[str, list[Any]]:
        """Each score's values, as in Keras."""
        names = dict.fromkeys(name for logs in self.logs for name in logs)
        return {name: [logs[name] for logs in self.logs if name in logs] for name in names}

    def to_pandas(self) -> pd.DataFrame:
        """A row for each epoch, counted from 1."""
        import pandas as pd

        return pd.DataFrame(
            [{"epoch": at + 1, **logs} for at, logs in zip(self.epoch, self.logs, strict=True)]
        )

    def __getitem__(self, name: str) -> list[Any]:
        return self.history[name]

    def __call__(self, x: Any, /) -> Any:
        return self.model(x)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "model":
            raise AttributeError(name)
        return getattr(self.model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self if name in self.__dataclass_fields__ else self.model, name, value)

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *dir(self.model)}]

    def _repr_html_(self) -> str:
        table = self.to_pandas().to_html(index=False) if self.logs else ""
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self.model))}</pre>{table}'

    __str__ = printed

    def __repr__(self) -> str:
        if not self.logs:
            return repr(self.model)
        return f"{self.model!r}\n<History: {counted(len(self.epoch), 'epoch')}; {format_logs(self.logs[-1])}>"
