summary: For a CPU and a few hundred labelled clips; it sees motion, not the scene
streams:
  flow: {type: flow, curve: sqrt, encoder: {type: slow-resnet, depth: 18, width: 16, stages: 3}}
sampling: {frames: 8, stride: 2, hop: 4, max_windows: 4, focus: motion, size: 48}
train: {epochs: 20, lr: 3.0e-3, weight_decay: 0.05, warmup_epochs: 1, validate_every: 5}
