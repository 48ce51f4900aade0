summary: Triple-stream paper, RGB alone with triplet loss
extends: rgb-rc
losses: {ce: null, reciprocal-triplet: null, triplet: {}}
