# What `triagym bridge train ID` uses for an environment that has no file of its own.
default_settings:
  trainer_type: ppo
  hyperparameters:
    batch_size: 256
    buffer_size: 2048
    learning_rate: 0.002
    learning_rate_schedule: linear
    beta: 0.003
    epsilon: 0.2
    lambd: 0.95
    num_epoch: 4
  network_settings:
    normalize: true
    hidden_units: 64
    num_layers: 2
  reward_signals:
    extrinsic:
      gamma: 0.98
      strength: 1.0
  time_horizon: 64
  max_steps: 200000
  summary_freq: 4000
  checkpoint_interval: 50000
  keep_checkpoints: 2
