summary: Triple-stream paper, convolutional fusion with class-balanced focal loss
extends: triple-conv-rc
losses: {ce: null, cb: {}}
