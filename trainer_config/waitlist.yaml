# PPO on the waiting list. Both trainers read this file.
behaviors:
  Waitlist:
    trainer_type: ppo
    hyperparameters:
      batch_size: 800
      buffer_size: 6400
      learning_rate: 0.003
      learning_rate_schedule: linear
      beta: 0.005
      epsilon: 0.2
      lambd: 0.9
      num_epoch: 4
    network_settings:
      normalize: true  # observations are raw counts
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.97  # about a week of decisions
        strength: 1.0
    time_horizon: 50
    max_steps: 500000
    summary_freq: 12800
    checkpoint_interval: 50000
    keep_checkpoints: 2
