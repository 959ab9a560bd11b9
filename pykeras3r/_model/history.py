"""What `fit` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from pykeras3r._model.text_model import TextModel


@dataclass(eq=False, repr=False)
class History:
    """The scores of each epoch. Further down a pipe it stands in for its model."""

    model: TextModel
    params: dict[str, Any] = field(default_factory=dict)
    epoch: list[int] = field(default_factory=list)
    logs: list[dict[str, Any]] = field(default_factory=list)

    def add(self, epoch: int, logs: dict[str, Any]) -> None:
        self.epoch.append(epoch)
        self.logs.append(dict(logs))

    @property
    def history(self) -> dict[str, list[Any]]:
        """Each score's values, as in Keras."""
        names = dict.fromkeys(name for logs in self.logs for name in logs)
        return {name: [logs[name] for logs in self.logs if name in logs] for name in names}

    def __getitem__(self, name: str) -> list[Any]:
        return self.history[name]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each epoch, counted from 1."""
        import pandas as pd

        return pd.DataFrame(
            [{"epoch": at + 1, **logs} for at, logs in zip(self.epoch, self.logs, strict=True)]
        )

    def _repr_html_(self) -> str:
        return self.to_pandas().to_html(index=False)

    def __repr__(self) -> str:
        last = f"; {format_logs(self.logs[-1])}" if self.logs else ""
        return f"<History: {len(self.epoch)} epoch{'s' * (len(self.epoch) != 1)}{last}>"


def format_logs(logs: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in logs.items() if isinstance(value, float))
