"""The policy's distribution over actions, and its gradient. Tensors are [output, sample]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

_FORBIDDEN = -1e9


@dataclass(frozen=True)
class Judged:
    """Of the actions that were taken: their log-probabilities up to a constant, and the policy's entropy."""

    log_odds: Tensor
    entropy: Tensor
    log_odds_slope: Tensor
    entropy_slope: Tensor
    """The slopes are with respect to the actor's outputs."""


class Choices:
    """One masked categorical distribution for each branch."""

    def __init__(self, branches: Sequence[int]) -> None:
        self._starts = np.cumsum([0, *branches[:-1]])
        self._parts = [slice(start, start + size) for start, size in zip(self._starts, branches, strict=True)]

    def sample(self, outputs: np.ndarray, allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        scores = np.where(allowed, outputs.T + rng.gumbel(size=allowed.shape), _FORBIDDEN)
        return np.array([scores[:, part].argmax(axis=1) for part in self._parts]).T

    def record(self, actions: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """What `judge` needs to know of each decision: the actions as one-hot, then the mask as a penalty."""
        taken = np.zeros(allowed.shape, dtype=np.float32)
        np.put_along_axis(taken, actions + self._starts, 1, axis=1)
        return np.hstack([taken, np.float32(_FORBIDDEN) * ~allowed])

    def judge(self, outputs: Tensor, record: Tensor) -> Judged:
        taken, penalty = record.chunk(2)
        logits = outputs + penalty
        log_odds = _joined([logits[part].log_softmax(dim=0) for part in self._parts])
        # The floor spares `exp` its slow path, and keeps what follows out of denormal numbers.
        odds = log_odds.clamp_(min=-40).exp()
        surprise = odds * log_odds
        entropies = [surprise[part].sum(dim=0).neg_() for part in self._parts]
        spread_out = _joined([odds[part] * each for part, each in zip(self._parts, entropies, strict=True)])
        return Judged(
            (taken * log_odds).sum(dim=0),
            sum(entropies[1:], entropies[0]),
            taken - odds,
            spread_out.add_(surprise).neg_(),
        )

    def learn(self, judged: Judged, weights: Tensor, beta: float) -> None:
        """There are no parameters beside the network's."""


class Gaussians:
    """Independent Gaussians around the actor's outputs, with a learned spread that no observation changes."""

    def __init__(self, log_spread: Tensor) -> None:
        self._log_spread, self._gradient = log_spread.data[:, None], log_spread.grad

    def sample(self, outputs: np.ndarray, allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(outputs, self._log_spread.exp().cpu().numpy()).T

    def record(self, actions: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        return actions.astype(np.float32)

    def judge(self, outputs: Tensor, record: Tensor) -> Judged:
        spread = self._log_spread.exp()
        distance, total = (record - outputs) / spread, self._log_spread.sum()
        entropy = total + len(spread) * np.log(2 * np.pi * np.e) / 2
        return Judged(-distance.square().sum(dim=0) / 2 - total, entropy, distance / spread, torch.zeros_like(outputs))

    def learn(self, judged: Judged, weights: Tensor, beta: float) -> None:
        """Sets the spread's gradient for the loss -sum(weights * log_odds) - beta * entropy."""
        assert self._gradient is not None
        distance = judged.log_odds_slope * self._log_spread.exp()
        self._gradient.copy_((1 - distance.square()) @ weights - beta)


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)
