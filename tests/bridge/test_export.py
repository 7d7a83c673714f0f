"""An exported file acts as its PyTorch policy does."""

import gymnasium as gym
import numpy as np
import onnx
import pytest
import torch
from gymnasium.vector.utils import batch_space, iterate
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from toy_envs import Copycat
from triagym.bridge.agent_model import AgentModel
from triagym.bridge.export import export_policy
from triagym.bridge.models import open_session
from triagym.bridge.spaces import Layout
from triagym.files.errors import InputError

OFF_POLICY = {"buffer_size": 100, "learning_starts": 8, "batch_size": 8}
MIXED = gym.spaces.Dict(
    z=gym.spaces.Discrete(3), a=gym.spaces.Box(0, 9, (2, 2)), camera=gym.spaces.Box(0, 255, (36, 40, 3), np.uint8)
)


class Anything(Copycat):
    def __init__(self, observation_space, does):
        super().__init__(does=does)
        self.observation_space, self.show = observation_space, lambda _: observation_space.sample()

    def action_masks(self):
        return np.ones(3, dtype=bool)


@pytest.mark.parametrize(
    ("algorithm", "kind", "space", "does", "options"),
    [
        (PPO, "Mlp", MIXED["a"], "continuous", {"n_steps": 16, "batch_size": 16}),
        (PPO, "MultiInput", MIXED, "branches", {"n_steps": 16, "batch_size": 16}),
        (A2C, "Cnn", MIXED["camera"], "discrete", {}),
        (MaskablePPO, "Mlp", MIXED["a"], "discrete", {"n_steps": 16, "batch_size": 16}),
        (DQN, "Mlp", gym.spaces.Discrete(9), "discrete", OFF_POLICY),
        (SAC, "Mlp", MIXED["a"], "continuous", OFF_POLICY),
        (TD3, "Mlp", MIXED["a"], "continuous", OFF_POLICY),
    ],
)
def test_stable_baselines_policies(tmp_path, algorithm, kind, space, does, options):
    space.seed(0)
    env = DummyVecEnv([lambda: Anything(space, does)])
    scaler = VecNormalize(env) if space is MIXED["a"] else None
    model = algorithm(f"{kind}Policy", scaler or env, seed=0, **options).learn(16)
    with torch.no_grad():  # a new policy chooses alike everywhere, which would hide a wrong input
        for name, weights in model.policy.named_parameters():
            weights.normal_(0, weights[0].numel() ** -0.5 if "weight" in name else 0.01)
        if algorithm is PPO and does == "continuous":
            model.policy.action_net.bias += 12  # into the space's range
    exported, layout = AgentModel(export_policy(model, tmp_path / "m.onnx")), Layout(space, env.action_space)

    batches = batch_space(space, 100)
    seen = batches.sample()
    ours = layout.to_env(exported.act(layout.read(seen), layout.read_mask({}, 100)))
    theirs = [
        model.predict(scaler.normalize_obs(each) if scaler else each, deterministic=True)[0]
        for each in iterate(batches, seen)
    ]
    assert len(np.unique(ours)) > 1
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_plain_module_obeys_the_mask_and_samples_by_its_logits(tmp_path):
    network = torch.nn.Linear(1, 3)
    network.load_state_dict({"weight": torch.zeros(3, 1), "bias": torch.tensor([1.0, 3, 6]).log()})
    path = export_policy(network, tmp_path / "m.onnx", gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(3))
    feed = {"obs_0": np.zeros((20_000, 1), np.float32), "action_masks": np.tile(np.float32([1, 1, 0]), (20_000, 1))}
    sampled, best = open_session(onnx.load(path)).run(["discrete_actions", "deterministic_discrete_actions"], feed)
    assert set(best.ravel()) == {1}
    assert np.bincount(sampled.ravel()) / 20_000 == pytest.approx([0.25, 0.75], abs=0.02)

    with pytest.raises(InputError, match="exists already"):
        export_policy(network, path, gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(3))
    with pytest.raises(InputError, match=r"shape \[batch, 4\]"):
        export_policy(network, path, gym.spaces.Box(0, 1, (1,)), gym.spaces.Discrete(4), force=True)
