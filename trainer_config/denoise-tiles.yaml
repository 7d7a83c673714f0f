# PPO on tiles of a noisy CT slice. Both trainers read this file.
behaviors:
  DenoiseTiles:
    trainer_type: ppo
    hyperparameters:
      batch_size: 256
      buffer_size: 1280
      learning_rate: 0.001
      learning_rate_schedule: linear
      beta: 0.005
      epsilon: 0.2
      lambd: 0.95
      num_epoch: 3
    network_settings:
      hidden_units: 64
      num_layers: 1
      vis_encode_type: simple
    reward_signals:
      extrinsic:
        gamma: 0.95  # the paper's
        strength: 1.0
    time_horizon: 20
    max_steps: 100000
    summary_freq: 2560
    checkpoint_interval: 20000
    keep_checkpoints: 2
