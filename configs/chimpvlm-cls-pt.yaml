summary: ChimpVLM with queries from behaviour names by published BERT
extends: base/chimpvlm.yaml
queries: {type: bert, text: names, fine_tuned: false}
