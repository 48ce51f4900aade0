summary: ChimpVLM with queries from behaviour names by fine-tuned BERT
extends: base/chimpvlm.yaml
queries: {type: bert, text: names, fine_tuned: true}
