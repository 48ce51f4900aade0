summary: Triple-stream paper, RGB alone with cross-entropy and reciprocal triplet loss
extends: base/triple-stream.yaml
