summary: ChimpVLM with random queries, the control for the text ones, multi-label, for PanAf20K
extends: [chimpvlm-random, base/panaf20k.yaml]
