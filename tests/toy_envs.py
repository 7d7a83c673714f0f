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
