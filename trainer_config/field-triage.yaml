# PPO on one scenario of the field model. Both trainers read this file.
behaviors:
  FieldTriage:
    trainer_type: ppo
    hyperparameters:
      batch_size: 800
      buffer_size: 6400
      learning_rate: 0.002
      learning_rate_schedule: linear
      beta: 0.01
      epsilon: 0.2
      lambd: 0.95
      num_epoch: 4
    network_settings:
      normalize: true
      hidden_units: 128
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.999  # the last casualty counts as much as the first
        strength: 1.0
    time_horizon: 100
    max_steps: 500000
    summary_freq: 6400
    checkpoint_interval: 50000
    keep_checkpoints: 2
