# PPO on labelling respondents. Both trainers read this file; the paper's A3C is `triagym survey train`.
behaviors:
  Survey:
    trainer_type: ppo
    hyperparameters:
      batch_size: 256
      buffer_size: 2048
      learning_rate: 0.002
      learning_rate_schedule: linear
      beta: 0.001
      epsilon: 0.2
      lambd: 0.0
      num_epoch: 3
    network_settings:
      normalize: true
      hidden_units: 32
      num_layers: 1
    reward_signals:
      extrinsic:
        gamma: 0.5  # the next respondent does not depend on this one's label
        strength: 1.0
    time_horizon: 32
    max_steps: 60000
    summary_freq: 4096
    checkpoint_interval: 20000
    keep_checkpoints: 2
