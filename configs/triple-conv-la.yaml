summary: Triple-stream paper, convolutional fusion with logit adjustment
extends: triple-conv-rc
losses: {ce: null, la: {}}
