# triage.yaml with a curriculum: first the paper's figures, then ever wider ranges around them, so that one
# policy copes with scarcer and richer resources. Each incident draws its own figures.
#
#   triagym triage train --config trainer_config/triage-curriculum.yaml
#
# A parameter has the name that --set uses: casualties, ambulances, hospitals.NAME.icu_beds, .ward_beds or
# .blood, and rewards.severe or .light.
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
      normalize: true
      hidden_units: 64
      num_layers: 2
    reward_signals:
      extrinsic:
        gamma: 0.999
        strength: 1.0
    time_horizon: 50
    max_steps: 500000
    summary_freq: 6400
    checkpoint_interval: 50000
    keep_checkpoints: 2

environment_parameters:
  ambulances:
    curriculum:
      - name: the paper's
        value: 40
        completion_criteria: {measure: progress, behavior: Triage, threshold: 0.2, signal_smoothing: false}
      - name: scarce to plenty
        value:
          sampler_type: uniform
          sampler_parameters: {min_value: 20, max_value: 50}
  hospitals.A.blood:
    curriculum:
      - name: the paper's
        value: 50
        completion_criteria: {measure: progress, behavior: Triage, threshold: 0.2, signal_smoothing: false}
      - name: near the paper's
        value:
          sampler_type: gaussian
          sampler_parameters: {mean: 50, st_dev: 5}
        completion_criteria: {measure: progress, behavior: Triage, threshold: 0.4, signal_smoothing: false}
      - name: scarce to plenty
        value:
          sampler_type: uniform
          sampler_parameters: {min_value: 25, max_value: 90}
