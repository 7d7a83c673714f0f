"""Environments whose every value can be worked out by hand."""

import gymnasium as gym
import numpy as np


class Counter(gym.Env):
    """Observes its step count, earns its action, forbids action `count % 3`, and ends on action 2."""

    observation_space = gym.spaces.Box(0, 100, (1,))
    action_space = gym.spaces.Discrete(3)

    def __init__(self, crash_at=None):
        self.crash_at = crash_at

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.count = 0
        return self._seen()

    def step(self, action):
        self.count += 1
        if self.count == self.crash_at:
            raise RuntimeError("the counter overheated")
        observation, info = self._seen()
        return observation, float(action), bool(action == 2), False, info | {"count": self.count}

    def _seen(self):
        mask = (np.arange(3) != self.count % 3).astype(np.int8)
        return np.array([self.count], dtype=np.float32), {"action_mask": mask}


gym.register("Counter-v0", Counter, max_episode_steps=3)


class Steady(gym.Env):
    """Earns 1 a step and looks the same throughout. It ends after four steps, by its own rule or by a limit."""

    observation_space = gym.spaces.Box(0, 1, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, truncates):
        self.truncates = truncates

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = 4
        return np.ones(1, np.float32), {}

    def step(self, action):
        self.left -= 1
        over = self.left == 0
        return np.ones(1, np.float32), 1.0, over and not self.truncates, over and self.truncates, {}


OBSERVATIONS = {
    "vector": (gym.spaces.Box(0, 100, (2,)), lambda sign: np.array([100 * sign, 7], np.float32)),
    "choice": (gym.spaces.Discrete(2, start=5), lambda sign: 5 + sign),
    "image": (
        gym.spaces.Box(0, 255, (36, 40, 3), np.uint8),
        lambda sign: np.full((36, 40, 3), [255 * sign, 0, 90], np.uint8),
    ),
    "text": (gym.spaces.Text(3), str),
}
OBSERVATIONS["dict"] = (
    gym.spaces.Dict(
        [("z", OBSERVATIONS["choice"][0]), ("camera", OBSERVATIONS["image"][0]), ("a", OBSERVATIONS["vector"][0])]
    ),
    lambda sign: {"z": 5 + sign, "camera": OBSERVATIONS["image"][1](0), "a": OBSERVATIONS["vector"][1](0)},
)
ACTIONS = {
    "discrete": (gym.spaces.Discrete(3), lambda sign: 2 * sign),
    "branches": (gym.spaces.MultiDiscrete([3, 2]), lambda sign: [2 * sign, 1 - sign]),
    "continuous": (gym.spaces.Box(10, 14, (2,)), lambda sign: [11 + 2 * sign, 12]),
    "switches": (gym.spaces.MultiBinary(2), list),
}


class Copycat(gym.Env):
    """One step: it shows a sign, and the reward falls from 1 with the distance from that sign's action."""

    def __init__(self, seen="vector", does="discrete"):
        self.observation_space, self.show = OBSERVATIONS[seen]
        self.action_space, self.wanted = ACTIONS[does]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sign = int(self.np_random.integers(2))
        return self.show(self.sign), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return (
            self.show(self.sign),
            1 - float(np.abs(action - np.array(self.wanted(self.sign))).mean()),
            True,
            False,
            {},
        )


gym.register("Steady-v0", Steady)
gym.register("Copycat-v0", Copycat)
