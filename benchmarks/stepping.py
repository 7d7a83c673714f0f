"""Steps a second of the vector environment beside its peers': python benchmarks/stepping.py"""

import one_core  # noqa: F401

# isort: split
import time
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np

import triagym  # noqa: F401

STEPS = 306  # six whole episodes of triage, with their resets
ROUNDS = 7


def steps_a_second(env: Any, rows: int, choices: int) -> float:
    actions = np.random.default_rng(0).integers(choices, size=(STEPS, rows))
    env.reset()
    began = time.perf_counter()
    for batch in actions:
        env.step(batch)
    return STEPS * rows / (time.perf_counter() - began)


def main() -> None:
    envs = {("Gymnasium CartPole-v1", 4096): (gym.make_vec("CartPole-v1", 4096), 2)}
    if find_spec("envpool"):
        import envpool

        envs["EnvPool CartPole-v1", 4096] = envpool.make_gymnasium("CartPole-v1", num_envs=4096, num_threads=1), 2
    envs |= {("Triage-v0", rows): (gym.make_vec("triagym/Triage-v0", rows), 3) for rows in (4096, 16_384, 65_536)}
    # In turns, so that a slow spell of the machine falls on all alike.
    rounds = [[steps_a_second(env, rows, choices) for (_, rows), (env, choices) in envs.items()] for _ in range(ROUNDS)]
    speeds = np.median(rounds, axis=0)
    for (name, rows), speed in zip(envs, speeds, strict=True):
        print(f"{name:22} {rows:6,} at once  {speed / 1e6:5.1f} M steps a second  {speed / speeds[0]:5.2f} x Gymnasium")


if __name__ == "__main__":
    main()
