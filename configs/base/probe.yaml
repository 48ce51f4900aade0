# A small head on cached features, with clips cut as PriVi cuts them.
head: attentive
sampling: {protocol: privi, size: 224}
train:
  epochs: 40
  batch_size: 32
  optimiser: adamw
  lr: 1.0e-3
  weight_decay: 0.05
  warmup_epochs: 2
  clip_gradient: 1.0
