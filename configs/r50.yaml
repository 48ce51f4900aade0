summary: ChimpVLM's 3-D ResNet-50 baseline
extends: base/chimpvlm-protocol.yaml
streams:
  rgb:
    type: rgb
    encoder: {type: slow-resnet, depth: 50}
head: linear
weights: {rgb: kinetics400}
