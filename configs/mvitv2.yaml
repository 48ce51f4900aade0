summary: ChimpVLM's MViTv2-S baseline
extends: base/chimpvlm-protocol.yaml
streams:
  rgb:
    type: rgb
    encoder: {type: mvitv2, tokens: class}
head: linear
weights: {rgb: kinetics400}
