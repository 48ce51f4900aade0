summary: Triple-stream paper, RGB and flow averaged, with triplet loss
extends: dual-avg-rc
losses: {ce: null, reciprocal-triplet: null, triplet: {}}
