"""The callbacks of one `fit`, and the model that they see."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import keras

from pykeras3r._core.saving import replacing
from pykeras3r._keras.network.runner import Runner


class CallbackModel:
    """The stock network, but with the metrics of this `fit`, and with files that a kill cannot cut."""

    def __init__(self, runner: Runner, save: Callable[[str], None]) -> None:
        self._runner, self._save = runner, save
        self.stop_training = False

    def __getattr__(self, name: str) -> Any:
        is_of_scores = name in ("metrics", "metrics_names", "get_metrics_result")
        return getattr(self._runner.trainer if is_of_scores else self._runner.network, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._runner.trainer(*args, **kwargs)

    def save(self, filepath: str, overwrite: bool = True, **_: Any) -> None:
        self._save(filepath)

    def save_weights(self, filepath: str | Path, overwrite: bool = True) -> None:
        with tempfile.TemporaryDirectory() as folder, replacing(filepath) as file:
            self._runner.network.save_weights(draft := Path(folder, Path(filepath).name))
            with draft.open("rb") as weights:
                shutil.copyfileobj(weights, file)


class Backup(keras.callbacks.Callback):
    """Does the work of a `BackupAndRestore`, which overwrites its only backup, and that in two files."""

    def __init__(self, stock: keras.callbacks.BackupAndRestore) -> None:
        super().__init__()
        self.save_freq, self._delete = stock.save_freq, stock.delete_checkpoint
        self._folder, self._steps = Path(stock.backup_dir).expanduser(), 0
        self.epoch = max(self._backups(), default=0)  # at which to go on

    def on_train_begin(self, logs: object = None) -> None:
        if path := self._backups().get(self.epoch):
            self.model.load_weights(path)

    def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
        self.epoch = epoch

    def on_train_batch_end(self, batch: int, logs: object = None) -> None:
        self._steps += 1
        if self.save_freq != "epoch" and self._steps % self.save_freq == 0:
            self._save(self.epoch)

    def on_epoch_end(self, epoch: int, logs: object = None) -> None:
        if self.save_freq == "epoch":
            self._save(epoch + 1)

    def on_train_end(self, logs: object = None) -> None:
        if self._delete and self._folder.exists():
            self._remove_all_but(None)
            if not any(self._folder.iterdir()):
                self._folder.rmdir()

    def _save(self, epoch: int) -> None:
        self.model.save_weights(path := self._folder / f"backup-{epoch}.weights.h5")
        self._remove_all_but(path)

    def _backups(self) -> dict[int, Path]:
        paths = self._folder.glob("backup-*.weights.h5")
        return {int(epoch): path for path in paths if (epoch := path.name[7:-11]).isdecimal()}

    def _remove_all_but(self, kept: Path | None) -> None:
        for path in {*self._folder.glob(".backup-*.partial"), *self._backups().values()}:
            if path != kept:
                path.unlink()


class Callbacks:
    def __init__(self, given: Iterable[keras.callbacks.Callback]) -> None:
        self._all = [Backup(c) if isinstance(c, keras.callbacks.BackupAndRestore) else c for c in given]
        self.backed_up_epochs = max((c.epoch for c in self._all if isinstance(c, Backup)), default=0)

    def tell(self, event: str, *arguments: object) -> None:
        for callback in self._all:
            getattr(callback, event)(*arguments)

    def watch_batches(self, *prefixes: str) -> bool:
        """Whether any has a method such as `on_train_batch_end`, for the prefix "on_train"."""
        hooks = [f"{prefix}_batch_{moment}" for prefix in prefixes for moment in ("begin", "end")]
        return any(
            getattr(getattr(callback, hook, None), "__func__", None)
            is not getattr(keras.callbacks.Callback, hook)
            for callback in self._all
            if not (
                type(callback) in (Backup, keras.callbacks.ModelCheckpoint) and callback.save_freq == "epoch"
            )
            for hook in hooks
        )
