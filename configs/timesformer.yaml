summary: ChimpVLM's TimeSformer-B baseline
extends: base/chimpvlm-protocol.yaml
streams:
  rgb:
    type: rgb
    encoder: {type: timesformer, tokens: class}
head: linear
weights: {rgb: facebook/timesformer-base-finetuned-k400}
