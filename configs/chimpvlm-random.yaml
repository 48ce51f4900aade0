summary: ChimpVLM with random queries, the control for the text ones
extends: base/chimpvlm.yaml
queries: random
