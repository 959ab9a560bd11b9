"""Metrics that hold a user's code. They stay beside the stock network, so its file never has them."""

from __future__ import annotations

from typing import Any, TypeAlias

from pykeras3r._keras.network.stock_only import unsavable_part

OwnMetrics: TypeAlias = dict[str, list[Any]]  # by the argument of `compile`
ARGUMENTS = ("metrics", "weighted_metrics")


def set_apart(arguments: dict[str, Any]) -> tuple[dict[str, Any], OwnMetrics]:
    """The arguments of `compile` without such metrics, and those metrics."""
    stock, own = dict(arguments), {}
    for name in ARGUMENTS:
        given = arguments.get(name) or ()
        if found := [metric for metric in given if callable(metric) and unsavable_part(metric)]:
            stock[name], own[name] = [metric for metric in given if metric not in found] or None, found
    return stock, own
