summary: ChimpVLM with queries from behaviour descriptions by published BERT
extends: base/chimpvlm.yaml
queries: {type: bert, text: descriptions, fine_tuned: false}
