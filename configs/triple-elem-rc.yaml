summary: Triple-stream paper, element-wise fusion with RC loss
extends: triple-avg-rc
fusion: {type: elementwise, dim: 128}
