summary: RGB and flow on two small 3-D ResNets, for a laptop and with no download
streams:
  rgb:
    type: rgb
    jitter: 0.2
    encoder: &small {type: slow-resnet, depth: 18, width: 16, stages: 3}
  flow: {type: flow, curve: sqrt, encoder: *small}
fusion: {type: avg, dim: 128}
head: {type: knn, k: 9}
sampling: {frames: 8, stride: 2, hop: 4, max_windows: 8, focus: motion, size: 48}
losses:
  ce: {}
  reciprocal-triplet: {weight: 0.1}
train:
  epochs: 30
  batch_size: 32
  lr: 3.0e-3
  weight_decay: 0.05
  warmup_epochs: 1
  validate_every: 5
  augment: {zoom: 0.2}
