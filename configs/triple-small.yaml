summary: All three streams on small 3-D ResNets, with convolutional fusion and weight balancing
extends: dual-small
streams:
  densepose: {type: densepose, encoder: {type: slow-resnet, depth: 18, width: 16, stages: 3}}
fusion: {type: conv, dim: 128}
losses: {ce: null, wb: {}}
