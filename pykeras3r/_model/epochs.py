"""The scores that training notes down, epoch by epoch."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False, repr=False)
class Epochs:
    params: dict[str, Any] = field(default_factory=dict)
    epoch: list[int] = field(default_factory=list)
    logs: list[dict[str, Any]] = field(default_factory=list)

    def add(self, epoch: int, logs: dict[str, Any]) -> None:
        self.epoch.append(epoch)
        self.logs.append(dict(logs))


def format_logs(logs: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in logs.items() if isinstance(value, float))
