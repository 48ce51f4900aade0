summary: Triple-stream paper, convolutional fusion with weight balancing
extends: triple-conv-rc
losses: {ce: null, wb: {}}
