"""What a run of ours leaves behind as it goes: TensorBoard curves under ML-Agents' names, and checkpoints."""

import io
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from triagym.bridge.curves import REWARD
from triagym.files.errors import InputError
from triagym.files.resuming import checkpoints, last_checkpoint
from triagym.files.runs import TRAINING, write_files
from triagym.learn.settings import TrainerSettings


class Journal:
    def __init__(self, folder: Path, behavior: str, settings: TrainerSettings, rows: int) -> None:
        self.steps, self.checkpoint = last_checkpoint(folder)
        self._folder, self._behavior, self._settings = folder, behavior, settings
        self._events = SummaryWriter(str(folder / TRAINING / behavior))
        self._figures: dict[str, list[float]] = defaultdict(list)
        self._returns, self._lengths = np.zeros(rows), np.zeros(rows)
        self._began = self.steps, time.perf_counter()
        self._summarised_at = self._saved_at = self.steps

    def load(self) -> dict[str, Any] | None:
        """The last checkpoint's tensors and numbers. Nothing else in it is unpickled."""
        try:
            return torch.load(self.checkpoint, "cpu", weights_only=True) if self.checkpoint else None
        except Exception:  # PyTorch reports damage as RuntimeError, UnpicklingError and more
            raise InputError(f"{self.checkpoint}: damaged. Delete it to go on from the one before.") from None

    def count(self, rewards: np.ndarray, ended: np.ndarray, acted: np.ndarray) -> list[float]:
        """Takes one step of every row, and gives the returns of the episodes that it ended."""
        self.steps += int(np.count_nonzero(acted))
        self._returns += rewards
        self._lengths += acted
        if not ended.any():
            return []
        returns = self._returns[ended].tolist()
        self._figures[REWARD] += returns
        self._figures["Policy/Extrinsic Reward"] += [
            self._settings.reward_signals.extrinsic.strength * each for each in returns
        ]
        self._figures["Environment/Episode Length"] += self._lengths[ended].tolist()
        self._returns[ended] = self._lengths[ended] = 0
        return returns

    def note(self, figures: Mapping[str, Any]) -> None:
        """Each is a number or an array of them; a summary shows their mean."""
        for name, values in figures.items():
            self._figures[name] += np.ravel(values).tolist()

    def summarise_if_due(self) -> None:
        if self._has_passed(self._summarised_at, self._settings.summary_freq):
            self._summarised_at = self.steps
            for name, values in self._figures.items():
                if values:
                    self._events.add_scalar(name, np.mean(values), self.steps)
            self._figures.clear()

    @property
    def is_checkpoint_due(self) -> bool:
        return self._has_passed(self._saved_at, self._settings.checkpoint_interval)

    def _has_passed(self, since: int, interval: int) -> bool:
        return self.steps // interval > since // interval or since < self._settings.max_steps <= self.steps

    def save(self, state: Mapping[str, Any]) -> None:
        if self.steps == self._saved_at:
            return
        self._saved_at, buffer = self.steps, io.BytesIO()
        torch.save(dict(state), buffer)
        write_files(self._folder / TRAINING / self._behavior, {f"{self._behavior}-{self.steps}.pt": buffer.getvalue()})
        for _, old in checkpoints(self._folder)[: -self._settings.keep_checkpoints]:
            old.unlink()

    @property
    def steps_per_second(self) -> float | None:
        return (self.steps - self._began[0]) / (time.perf_counter() - self._began[1]) or None

    def close(self) -> None:
        self._events.close()
