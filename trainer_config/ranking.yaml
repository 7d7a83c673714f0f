# PPO on the search for the best few. Both trainers read this file.
behaviors:
  Ranking:
    trainer_type: ppo
    hyperparameters:
      batch_size: 2048
      buffer_size: 16384
      learning_rate: 0.002
      learning_rate_schedule: linear
      beta: 0.005
      epsilon: 0.2
      lambd: 0.8
      num_epoch: 3
    network_settings:
      normalize: true
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.97
        strength: 1.0
    time_horizon: 32
    max_steps: 2000000
    summary_freq: 32768
    checkpoint_interval: 200000
    keep_checkpoints: 2
