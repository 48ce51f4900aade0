summary: ChimpVLM's CLIP-style baseline, with X-CLIP in place of InternVideo, multi-label, for PanAf20K
extends: [vlm-concat, base/panaf20k.yaml]
