"""PPO (Schulman et al. 2017) with action masks and generalised advantage estimation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from triagym.bridge.episodes import Episodes, Step
from triagym.learn.distributions import Choices, Gaussians
from triagym.learn.network import ActorCritic
from triagym.learn.settings import TrainerSettings


@dataclass(frozen=True)
class Rollout:
    """`steps[t]` is what the agents saw before `actions[t]`, and `steps[t + 1]` what came of it."""

    steps: list[Step]
    actions: list[np.ndarray]

    def outcomes(self, field: str) -> np.ndarray:
        return np.stack([getattr(step, field) for step in self.steps[1:]])

    @property
    def acted(self) -> np.ndarray:
        """False where a row spent the step resetting."""
        return ~np.stack([step.idle for step in self.steps[:-1]])


def advantages(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    goes_on: np.ndarray,
    gamma: float,
    lambd: float,
) -> np.ndarray:
    """GAE over [time, row]. `next_values` is 0 after a termination; the sum stops where `goes_on` is false."""
    result = rewards + gamma * next_values - values
    carried = gamma * lambd * goes_on
    for time in reversed(range(len(result) - 1)):
        result[time] += carried[time] * result[time + 1]
    return result


class PPO:
    def __init__(self, episodes: Episodes, settings: TrainerSettings, seed: int, device: torch.device) -> None:
        self.episodes, self.settings, self.device = episodes, settings, device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.network = ActorCritic(
                episodes.layout, settings.network_settings, settings.hyperparameters.shared_critic
            )
        self.weights = self.network.to(device).flatten()
        # A short memory: the critic's first gradients are huge, and would otherwise slow it for a thousand steps.
        self.optimizer = torch.optim.Adam([self.weights], betas=(0.9, 0.95), eps=1e-5, fused=True)
        branches = episodes.layout.branches
        self.distribution = Choices(branches) if branches else Gaussians(self.network.log_spread)
        self._rng = np.random.default_rng([seed, 1])
        self._last: Step | None = None

    def _tensors(self, arrays: Sequence[np.ndarray]) -> list[Tensor]:
        return [torch.as_tensor(array, device=self.device) for array in arrays]

    @torch.inference_mode()
    def collect(self) -> Rollout:
        """Plays until the buffer is full."""
        steps, actions, network = [self._last or self.episodes.reset()], [], self.network
        for _ in range(max(2, self.settings.hyperparameters.buffer_size // self.episodes.env.num_envs)):
            outputs = network.towers[0].run(network.prepare(self._tensors(steps[-1].sensors)))[-1]
            actions.append(
                self.distribution.sample(outputs.cpu().numpy()[: network.width], steps[-1].allowed, self._rng)
            )
            steps.append(self.episodes.step(actions[-1]))
        self._last = steps[-1]
        return Rollout(steps, actions)

    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:
        """Learns from a rollout, and returns figures under ML-Agents' TensorBoard names."""
        hyper = self.settings.hyperparameters
        learning_rate, epsilon, beta = hyper.at(progress)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        inputs, facts, mean_value = self.experience(rollout)
        batches, losses = max(1, len(facts) // hyper.batch_size), []
        for _ in range(hyper.num_epoch):
            (order,) = self._tensors([self._rng.permutation(len(facts))])
            shuffled = [each.index_select(0, order).tensor_split(batches) for each in inputs]
            columns = facts.index_select(0, order).t().contiguous().tensor_split(batches, dim=1)
            for *batch, batch_facts in zip(*shuffled, columns, strict=True):
                measure = self.set_gradients(batch, batch_facts, epsilon, beta)
                self.optimizer.step()
            losses.append(measure())
        figures = *torch.stack(losses).mean(dim=0).tolist(), mean_value, learning_rate, epsilon, beta
        names = "Losses/Policy Loss", "Losses/Value Loss", "Policy/Entropy", "Policy/Extrinsic Value Estimate"
        return dict(zip((*names, "Policy/Learning Rate", "Policy/Epsilon", "Policy/Beta"), figures, strict=True))

    def set_gradients(
        self, inputs: Sequence[Tensor], facts: Tensor, epsilon: float, beta: float
    ) -> Callable[[], Tensor]:
        """For the loss: squared value error - clipped objective - beta * entropy. Returns what measures these."""
        assert self.weights.grad is not None
        self.weights.grad.zero_()
        (old_log_odds, advantage, target), size = facts[:3], facts.shape[1]
        traces = [tower.run(inputs) for tower in self.network.towers]
        judged = self.distribution.judge(traces[0][-1][: self.network.width], facts[3:])
        ratio = (judged.log_odds - old_log_odds).exp_()
        plain, clipped = ratio * advantage, ratio.clamp(1 - epsilon, 1 + epsilon).mul_(advantage)
        weights = (plain <= clipped) * plain / size  # where the clipped term is the lower, it is flat
        errors = traces[-1][-1][-1:] - target
        slopes = [
            (judged.log_odds_slope * weights).add_(judged.entropy_slope, alpha=beta / size).neg_(),
            errors * (2 / size),
        ]
        for tower, trace, slope in zip(
            self.network.towers, traces, slopes if len(traces) > 1 else [torch.cat(slopes)], strict=True
        ):
            tower.learn(trace, slope)
        self.distribution.learn(judged, weights, beta)
        return lambda: torch.stack(
            [torch.min(plain, clipped).mean().abs(), errors.square().mean(), judged.entropy.mean()]
        )

    @torch.no_grad()
    def experience(self, rollout: Rollout) -> tuple[list[Tensor], Tensor, float]:
        """The decisions' inputs, their facts, and their mean value.

        A row of facts: log-probability, advantage, value target, then the distribution's record of the action.
        """
        network, signal, seen = self.network, self.settings.reward_signals.extrinsic, rollout.steps[:-1]
        inputs = network.prepare(self._joined([step.sensors for step in seen]), learn_scale=True)
        ended, truncated, acted = rollout.outcomes("ended"), rollout.outcomes("truncated"), rollout.acted
        values = self._values(inputs).reshape(ended.shape)
        next_values = (
            np.vstack([values[1:], self._values(network.prepare(self._tensors(rollout.steps[-1].sensors)))]) * ~ended
        )
        if truncated.any():
            cut_short = [[each[step.truncated] for each in step.last_sensors] for step in rollout.steps[1:]]
            next_values[truncated] = self._values(network.prepare(self._joined(cut_short)))
        goes_on = ~ended
        goes_on[self.settings.time_horizon - 1 :: self.settings.time_horizon] = False
        rewards = signal.strength * rollout.outcomes("rewards").astype(np.float32)
        gains = advantages(rewards, values, next_values, goes_on, signal.gamma, self.settings.hyperparameters.lambd)
        standardised = (gains - gains[acted].mean()) / (gains[acted].std() + 1e-8)

        record = self.distribution.record(
            np.concatenate(rollout.actions), np.concatenate([step.allowed for step in seen])
        )
        (facts,) = self._tensors(
            [np.vstack([np.zeros_like(values).ravel(), standardised.ravel(), (gains + values).ravel(), record.T])]
        )
        facts[0] = self.distribution.judge(
            network.towers[0].run(inputs)[-1][: network.width], facts[3:].contiguous()
        ).log_odds
        (kept,) = self._tensors([np.flatnonzero(acted)])
        return (
            [each.index_select(0, kept) for each in inputs],
            facts.t().index_select(0, kept),
            float(values[acted].mean()),
        )

    def _joined(self, batches: Sequence[Sequence[np.ndarray]]) -> list[Tensor]:
        return self._tensors([np.concatenate(parts) for parts in zip(*batches, strict=True)])

    def _values(self, inputs: Sequence[Tensor]) -> np.ndarray:
        return self.network.towers[-1].run(inputs)[-1][-1].cpu().numpy()
