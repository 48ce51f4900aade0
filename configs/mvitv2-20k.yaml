summary: ChimpVLM's MViTv2-S baseline, multi-label, for PanAf20K
extends: [mvitv2, base/panaf20k.yaml]
