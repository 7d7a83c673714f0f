"""What a trainer trains: a Gymnasium environment under an ML-Agents behaviour name."""

from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym

PLAYER_SUFFIX = ".player.json"
USE_MASK = "use_mask"  # an environment parameter: 0 turns the action mask off


@dataclass(frozen=True)
class Behavior:
    """Plain data, so that it can be written to a file for the player's process to read."""

    name: str
    env_id: str
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    agents: int = 64
    masked: bool = True
    statistics: dict[str, str] = field(default_factory=dict)
    """Keys of `info` at an episode's end, each with the name that it gets in TensorBoard."""
    unity_parameters: dict[str, float] = field(default_factory=dict)
    """Environment parameters that make a Unity scene play what `env_kwargs` describes."""

    def make_env(self) -> gym.vector.VectorEnv:
        return gym.make_vec(self.env_id, self.agents, **self.env_kwargs)
