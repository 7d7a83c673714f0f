"""A3C (Mnih et al. 2016) with parallel gradients: worker processes play and differentiate, and the parent steps.

Each worker goes on with the weights that it was last sent, so its gradients are stale, as in any A3C. The parent
hears the workers in turn, so that a seed still fixes the run.
"""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from loky.backend import get_context
from torch import Tensor, nn

from triagym.bridge.curves import ENTROPY, POLICY_LOSS, REWARD, VALUE_LOSS
from triagym.console.output import OnProgress, silent
from triagym.files.errors import TriagymError
from triagym.learn.devices import one_thread
from triagym.learn.journal import Journal
from triagym.learn.settings import TrainerSettings

_JUDGED_EPISODES = 100


@dataclass(frozen=True)
class A3C:
    """`make_env` gives so many episodes at once, resetting on the same step. The network gives logits and values."""

    name: str
    make_env: Callable[[int], gym.vector.VectorEnv]
    make_network: Callable[[], nn.Module]
    max_steps: int
    solved_at: float = float("inf")
    """It stops once the last 100 episodes' mean return reaches this."""
    workers: int = 4
    envs_per_worker: int = 8
    batch_size: int = 64
    gradients_per_update: int = 2
    learning_rate: float = 1e-3
    gamma: float = 0.99
    beta: float = 0.01
    max_gradient_norm: float = 0.1


@dataclass(frozen=True)
class Outcome:
    network: nn.Module
    steps: int
    is_solved: bool


def train_a3c(settings: A3C, folder: Path, seed: int = 0, on_progress: OnProgress = silent) -> Outcome:
    """Goes on from the folder's last checkpoint if it has one, and leaves one however it ends."""
    timing = TrainerSettings(
        max_steps=settings.max_steps,
        summary_freq=max(1, min(5000, settings.max_steps // 10)),
        checkpoint_interval=50_000,
        keep_checkpoints=2,
    )
    with one_thread(), torch.random.fork_rng(devices=[]), closing(Journal(folder, settings.name, timing, 0)) as journal:
        torch.manual_seed(seed)
        learner = _Learner(settings, journal.load())
        if not learner.is_solved and journal.steps < settings.max_steps:
            try:
                with _workers(settings, [seed, journal.steps]) as workers:
                    _train(learner, workers, journal, on_progress)
            finally:
                journal.save(learner.state())
        return Outcome(learner.network.eval(), journal.steps, learner.is_solved)


def _train(learner: "_Learner", workers: list["_Worker"], journal: Journal, on_progress: OnProgress) -> None:
    settings = learner.settings
    for worker in workers:
        worker.send(learner.weights())
    for worker in cycle(workers):
        on_progress("Training by A3C", journal.steps, settings.max_steps)
        gradient, figures = worker.receive()
        learner.hear(gradient, figures[REWARD])
        journal.steps += settings.batch_size
        journal.note(figures)
        journal.summarise_if_due()
        if learner.is_solved or journal.steps >= settings.max_steps:
            return
        if journal.is_checkpoint_due:
            journal.save(learner.state())
        worker.send(learner.weights())


class _Learner:
    def __init__(self, settings: A3C, saved: dict[str, Any] | None) -> None:
        self.settings, self.network = settings, settings.make_network()
        self._optimizer = torch.optim.Adam(self.network.parameters(), settings.learning_rate, fused=True)
        self._returns: deque[float] = deque(saved["returns"] if saved else (), _JUDGED_EPISODES)
        self._gradients: list[np.ndarray] = []
        if saved:
            self.network.load_state_dict(saved["network"])
            self._optimizer.load_state_dict(saved["optimizer"])

    @property
    def is_solved(self) -> bool:
        return (
            len(self._returns) == _JUDGED_EPISODES and sum(self._returns) >= self.settings.solved_at * _JUDGED_EPISODES
        )

    def weights(self) -> np.ndarray:
        return nn.utils.parameters_to_vector(self.network.parameters()).detach().numpy()

    def hear(self, gradient: np.ndarray, returns: list[float]) -> None:
        self._returns += returns
        self._gradients.append(gradient)
        if len(self._gradients) == self.settings.gradients_per_update:
            weights, total = list(self.network.parameters()), torch.from_numpy(np.sum(self._gradients, axis=0))
            parts = _clipped(total, self.settings).split([each.numel() for each in weights])
            for weight, part in zip(weights, parts, strict=True):
                weight.grad = part.view_as(weight)
            self._optimizer.step()
            self._gradients.clear()

    def state(self) -> dict[str, Any]:
        saved = {"network": self.network.state_dict(), "optimizer": self._optimizer.state_dict()}
        return saved | {"returns": list(self._returns)}


def _clipped(gradient: Tensor, settings: A3C) -> Tensor:
    return gradient * (settings.max_gradient_norm / gradient.norm()).clamp(max=1)


class _Worker:
    """The parent's end of a worker process."""

    def __init__(self, settings: A3C, number: int, seed: list[int]) -> None:
        context = get_context("loky")  # spawns, and needs no `__main__` guard in the user's script
        self._number, (self._pipe, theirs) = number, context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, settings, [*seed, number]), daemon=True)
        self._process.start()
        theirs.close()

    def send(self, weights: np.ndarray) -> None:
        with suppress(OSError):  # `receive` will say why
            self._pipe.send(weights)

    def receive(self) -> tuple[np.ndarray, dict[str, Any]]:
        try:
            message = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(5)
            message = f"its process ended with code {self._process.exitcode}"
        if isinstance(message, str):
            raise TriagymError(
                f"A3C worker {self._number} failed: {message}.", "Go on from the checkpoint with --resume."
            )
        return message

    def close(self) -> None:
        self._pipe.close()
        self._process.terminate()
        self._process.join()


@contextmanager
def _workers(settings: A3C, seed: list[int]) -> Iterator[list[_Worker]]:
    workers: list[_Worker] = []
    try:
        workers.extend(_Worker(settings, number, seed) for number in range(1, settings.workers + 1))
        yield workers
    finally:
        for worker in workers:
            worker.close()


def _work(pipe: Connection, settings: A3C, seed: list[int]) -> None:
    """Ends when the parent closes its pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent saves first, and then ends us
    torch.set_num_threads(1)
    try:
        actor = Actor(settings, np.random.default_rng(seed))
        while True:
            nn.utils.vector_to_parameters(torch.from_numpy(pipe.recv()), actor.network.parameters())
            pipe.send(actor.play())
    except Exception as error:  # the environment's own code may fail in any way
        with suppress(OSError):
            pipe.send(f"{type(error).__name__}: {error}")


class Actor:
    """What a worker does: plays a batch, and gives the clipped gradient of its loss."""

    def __init__(self, settings: A3C, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self._env, self.network = settings.make_env(settings.envs_per_worker), settings.make_network()
        self._seen, _ = self._env.reset(seed=int(rng.integers(2**30)))
        self._returns = np.zeros(self._env.num_envs)

    def play(self) -> tuple[np.ndarray, dict[str, Any]]:
        steps, returns = [], []
        for _ in range(self._settings.batch_size // self._env.num_envs):
            with torch.inference_mode():
                logits = self.network(torch.from_numpy(self._seen))[0].numpy()
            actions = (logits + self._rng.gumbel(size=logits.shape)).argmax(axis=1)
            before, (self._seen, rewards, terminated, truncated, info) = self._seen, self._env.step(actions)
            after = self._seen.copy()
            for row in np.flatnonzero(truncated):
                after[row] = info["final_obs"][row]
            steps.append((before, actions, rewards.astype(np.float32), after, terminated))
            self._returns += rewards
            returns += self._returns[terminated | truncated].tolist()
            self._returns[terminated | truncated] = 0
        batch = (torch.from_numpy(np.concatenate(each)) for each in zip(*steps, strict=True))
        loss, figures = one_step_loss(self.network, self._settings, *batch)
        gradient = nn.utils.parameters_to_vector(
            [each.contiguous() for each in torch.autograd.grad(loss, list(self.network.parameters()))]
        )
        if not gradient.isfinite().all():
            raise FloatingPointError("the gradient is not finite")
        return _clipped(gradient, self._settings).numpy(), figures | {REWARD: returns}


def one_step_loss(network: nn.Module, settings: A3C, *transitions: Tensor) -> tuple[Tensor, dict[str, float]]:
    """The critic's loss, plus the actor's, minus beta times the entropy."""
    before, actions, rewards, after, terminated = transitions
    with torch.no_grad():
        targets = rewards + settings.gamma * network(after)[1] * ~terminated
    logits, values = network(before)
    log_chances, advantages = logits.log_softmax(dim=1), targets - values
    critic = advantages.square().mean()
    actor = -(log_chances.gather(1, actions[:, None])[:, 0] * advantages.detach()).mean()
    entropy = -(log_chances.exp() * log_chances).sum(dim=1).mean()
    figures = {VALUE_LOSS: critic.item(), POLICY_LOSS: actor.item(), ENTROPY: entropy.item()}
    return critic + actor - settings.beta * entropy, figures
