summary: ChimpVLM's 3-D ResNet-50 baseline, multi-label, for PanAf20K
extends: [r50, base/panaf20k.yaml]
