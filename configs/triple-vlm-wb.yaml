summary: Both papers at once, three streams read by ChimpVLM's decoder, with weight balancing
extends: triple-conv-wb
fusion: {type: conv, dim: 768, grid: [16, 1, 1]}
head: {type: query-decoder}
queries: {type: bert, text: descriptions}
sampling: {protocol: chimpvlm, size: 224}
train: {optimiser: adamw, batch_size: 64, schedule: cosine, warmup_epochs: 10}
