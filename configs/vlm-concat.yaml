summary: ChimpVLM's CLIP-style baseline, with X-CLIP in place of InternVideo
extends: base/chimpvlm-protocol.yaml
streams:
  rgb:
    type: rgb
    encoder: {type: xclip, tokens: class}
head: vlm-concat
queries: {type: xclip, text: names}
weights: {rgb: microsoft/xclip-base-patch32}
