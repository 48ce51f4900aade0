summary: Triple-stream paper, RGB, flow and DensePose averaged, with RC loss
extends: dual-avg-rc
streams:
  densepose: {type: densepose, encoder: {type: slow-resnet, depth: 50}}
weights: {densepose: kinetics400}
