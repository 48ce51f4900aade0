summary: The triple-stream paper's baseline, RGB and flow ResNet-18s with an LSTM and focal loss
streams:
  rgb: {type: rgb, encoder: {type: slow-resnet, depth: 18}}
  flow: {type: flow, encoder: {type: slow-resnet, depth: 18}}
weights: {rgb: timm/resnet18.a1_in1k, flow: timm/resnet18.a1_in1k}
fusion: {type: concat, grid: [null, 1, 1]}
head: {type: lstm, hidden: 512}
sampling: {protocol: two-stream, size: 224}
losses: {focal: {}}
train:
  epochs: 100
  batch_size: 32
  optimiser: sgd
  lr: 1.0e-4
  schedule: constant
  augment: {mirror: false, zoom: 0}
