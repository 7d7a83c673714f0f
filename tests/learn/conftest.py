import pytest

from triagym.files.settings import to_yaml


@pytest.fixture
def small_config(tmp_path):
    """A trainer YAML for tasks that take seconds."""
    hyperparameters = {"batch_size": 64, "buffer_size": 256, "learning_rate": 0.005, "num_epoch": 4}
    settings = {
        "trainer_type": "ppo",
        "hyperparameters": hyperparameters,
        "network_settings": {"normalize": True, "hidden_units": 16},
        "reward_signals": {"extrinsic": {"gamma": 0.8}},
        "time_horizon": 16,
        "max_steps": 4000,
        "summary_freq": 500,
    }
    (tmp_path / "small.yaml").write_text(to_yaml({"default_settings": settings}))
    return tmp_path / "small.yaml"
