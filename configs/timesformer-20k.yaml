summary: ChimpVLM's TimeSformer-B baseline, multi-label, for PanAf20K
extends: [timesformer, base/panaf20k.yaml]
