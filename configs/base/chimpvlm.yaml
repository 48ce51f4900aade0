# The model itself; each recipe adds its queries.
extends: chimpvlm-protocol.yaml
streams:
  rgb: {type: rgb, encoder: timesformer}
head: query-decoder
weights: {rgb: facebook/timesformer-base-finetuned-k400}
