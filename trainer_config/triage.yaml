# PPO on the paper's triage model, for the paper's 500,000 steps.
behaviors:
  Triage:
    trainer_type: ppo
    hyperparameters:
      batch_size: 512
      buffer_size: 3200
      learning_rate: 0.002
      learning_rate_schedule: linear
      beta: 0.003
      epsilon: 0.2
      lambd: 0.9
      num_epoch: 4
    network_settings:
      normalize: true  # observations are raw counts
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.999  # the last casualty counts as much as the first
        strength: 1.0
    time_horizon: 64
    max_steps: 500000
    summary_freq: 5000
    checkpoint_interval: 50000
    keep_checkpoints: 2
