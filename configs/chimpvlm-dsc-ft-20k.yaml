summary: ChimpVLM with queries from behaviour descriptions by fine-tuned BERT, multi-label, for PanAf20K
extends: [chimpvlm-dsc-ft, base/panaf20k.yaml]
