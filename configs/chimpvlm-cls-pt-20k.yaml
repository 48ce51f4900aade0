summary: ChimpVLM with queries from behaviour names by published BERT, multi-label, for PanAf20K
extends: [chimpvlm-cls-pt, base/panaf20k.yaml]
