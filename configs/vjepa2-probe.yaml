summary: A small attentive head on frozen V-JEPA 2 features
extends: base/probe.yaml
streams:
  rgb: {type: rgb, encoder: vjepa2, frozen: true, pool: [null, 4, 4]}
weights: {rgb: facebook/vjepa2-vitl-fpc64-256}
