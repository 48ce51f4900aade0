summary: ChimpVLM with queries from behaviour names by fine-tuned BERT, multi-label, for PanAf20K
extends: [chimpvlm-cls-ft, base/panaf20k.yaml]
