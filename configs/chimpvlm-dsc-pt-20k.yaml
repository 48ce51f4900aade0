summary: ChimpVLM with queries from behaviour descriptions by published BERT, multi-label, for PanAf20K
extends: [chimpvlm-dsc-pt, base/panaf20k.yaml]
