# What the triple-stream paper's models share: Slow R50, a 128-d embedding, k-NN and SGD.
streams:
  rgb: {type: rgb, encoder: {type: slow-resnet, depth: 50}}
weights: {rgb: kinetics400}
fusion: {type: avg, dim: 128}
head: {type: knn, k: 9}
sampling: {protocol: triple-stream, size: 244}
losses:
  ce: {}
  reciprocal-triplet: {weight: 0.1}
train:
  epochs: 100
  batch_size: 32
  optimiser: sgd
  lr: 1.0e-4
  momentum: 0.9
  schedule: constant
  augment: {mirror: false, zoom: 0}  # the paper reports none
