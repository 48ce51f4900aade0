summary: Triple-stream paper, RGB and flow averaged, with RC loss
extends: rgb-rc
streams:
  flow: {type: flow, encoder: {type: slow-resnet, depth: 50}}
weights: {flow: kinetics400}
