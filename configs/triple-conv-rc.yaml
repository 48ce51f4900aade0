summary: Triple-stream paper, convolutional fusion with RC loss
extends: triple-avg-rc
fusion: {type: conv, dim: 128}
