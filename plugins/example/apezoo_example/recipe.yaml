extends: dual-small
ethogram: orangutan
streams:
  flow: null
  difference: {type: difference, encoder: {type: slow-resnet, depth: 18, width: 16, stages: 3}}
losses: {ce: null, poly: {}}
