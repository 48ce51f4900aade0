summary: A small attentive head on frozen DINOv2 features of each frame
extends: base/probe.yaml
streams:
  rgb: {type: rgb, encoder: dinov2, frozen: true, pool: [null, 4, 4]}
head: {type: attentive, times: true}
weights: {rgb: facebook/dinov2-small}
