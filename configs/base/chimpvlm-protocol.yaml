# How the ChimpVLM paper cuts PanAf500's clips, and trains every model in its tables.
ethogram: panaf500
sampling: {protocol: chimpvlm, size: 224}
train:
  epochs: 100
  batch_size: 64
  optimiser: adamw
  lr: 1.0e-4
  weight_decay: 0.01  # unstated for the vision models; AdamW's usual value
  warmup_epochs: 10
  schedule: cosine
  augment: {mirror: false, zoom: 0}  # the paper reports none
