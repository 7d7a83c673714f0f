# PPO on the paper's triage model, for the paper's 500,000 steps. Both trainers read this file.
behaviors:
  Triage:
    trainer_type: ppo
    hyperparameters:
      batch_size: 800
      buffer_size: 6400
      learning_rate: 0.01
      learning_rate_schedule: linear
      beta: 0.02
      epsilon: 0.2
      lambd: 0.97
      num_epoch: 4
    network_settings:
      normalize: true  # observations are raw counts
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.999  # the last casualty counts as much as the first
        strength: 1.0
    time_horizon: 50  # a whole incident
    max_steps: 500000
    summary_freq: 6400
    checkpoint_interval: 50000
    keep_checkpoints: 2
