# PPO on the short interview. Both trainers read this file.
behaviors:
  AdaptiveSurvey:
    trainer_type: ppo
    hyperparameters:
      batch_size: 512
      buffer_size: 4096
      learning_rate: 0.002
      learning_rate_schedule: linear
      beta: 0.003
      epsilon: 0.2
      lambd: 0.9
      num_epoch: 3
    network_settings:
      normalize: true
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 1.0  # each question has its cost already
        strength: 1.0
    time_horizon: 32
    max_steps: 400000
    summary_freq: 8192
    checkpoint_interval: 50000
    keep_checkpoints: 2
