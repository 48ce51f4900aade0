summary: ChimpVLM with queries from behaviour descriptions by fine-tuned BERT
extends: base/chimpvlm.yaml
queries: {type: bert, text: descriptions, fine_tuned: true}
