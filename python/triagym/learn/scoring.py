"""Scores exported policies, and a random one, on unseen episodes of a behaviour's environment."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from triagym.bridge.agent_model import AgentModel
from triagym.bridge.behavior import Behavior
from triagym.bridge.episodes import Episodes, Step
from triagym.envs.streams import held_out_seeds

MAX_EPISODE_STEPS = 10_000
_AT_ONCE = 20


def episode_returns(behavior: Behavior, model: Path | None, count: int, seed: int) -> np.ndarray:
    """The returns of `count` episodes, which start alike whatever the policy. None plays at random."""
    agent, rng = model and AgentModel(model), np.random.default_rng(seed)
    masked = agent.purpose.get("masked", True) if agent else True
    returns = []
    with closing(replace(behavior, agents=min(count, _AT_ONCE)).make_env()) as env:
        for batch_seed in held_out_seeds(seed, -(-count // env.num_envs)).tolist():
            episodes = Episodes(env, batch_seed, masked)

            def at_random(step: Step, episodes: Episodes = episodes) -> np.ndarray:
                if not episodes.layout.branches:
                    return rng.uniform(-1, 1, (env.num_envs, episodes.layout.continuous))
                scores = np.split(
                    (1 + rng.random(step.allowed.shape)) * step.allowed,
                    np.cumsum(episodes.layout.branches)[:-1],
                    axis=1,
                )
                return np.stack([branch.argmax(axis=1) for branch in scores], axis=1)

            if agent:
                agent.forget()
            returns.append(
                _first_episodes(episodes, (lambda step: agent.act(step.sensors, step.allowed)) if agent else at_random)
            )
    return np.concatenate(returns)[:count]


def _first_episodes(episodes: Episodes, act: Callable[[Step], np.ndarray]) -> np.ndarray:
    """Only each row's first episode counts: taking episodes as they end would favour short ones."""
    step = episodes.reset()
    returns, playing = np.zeros(len(step.ended)), ~step.ended
    for _ in range(MAX_EPISODE_STEPS):
        step = episodes.step(act(step))
        returns += step.rewards * playing
        playing &= ~step.ended
        if not playing.any():
            break
    return returns
