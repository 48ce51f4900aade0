# What the papers report, in per cent. None of it was measured with apezoo.
# After a change, run `python docs/generate.py`.
references:
  triple-stream: >-
    Brookes, Mirmehdi, Kühl and Burghardt (2023). Triple-stream Deep Metric Learning of Great Ape
    Behavioural Actions. arXiv:2301.02642.
  chimpvlm: >-
    Brookes et al. (2024). ChimpVLM: Ethogram-Enhanced Chimpanzee Behaviour Recognition.
    arXiv:2404.08937.
  privi: PriVi (2025), for the attentive probe and the protocol. arXiv:2511.09675.
  panaf: >-
    Brookes et al. (2024). PanAf20K: A Large Video Dataset for Wild Ape Detection and Behaviour
    Recognition. International Journal of Computer Vision 132. arXiv:2401.13554. The data:
    doi:10.5523/bris.1h73erszj3ckn2qjwm4sqmr2wt.

models:
  two-stream-lstm:
    cite: [triple-stream]
    scores: {top1: 73.52, class_average: 42.33}
    note: The paper quotes this baseline from Sakib and Burghardt (2020).
  rgb-tl: {cite: [triple-stream], scores: {top1: 55.50, class_average: 32.67}}
  rgb-rc: {cite: [triple-stream], scores: {top1: 74.24, class_average: 55.76}}
  dual-avg-tl: {cite: [triple-stream], scores: {top1: 62.90, class_average: 39.10}}
  dual-avg-rc: {cite: [triple-stream], scores: {top1: 75.02, class_average: 61.97}}
  triple-avg-rc: {cite: [triple-stream], scores: {top1: 81.71, class_average: 46.61}}
  triple-elem-rc: {cite: [triple-stream], scores: {top1: 85.86, class_average: 50.50}}
  triple-conv-rc:
    cite: [triple-stream]
    scores: {top1: 82.04, class_average: 56.31, head: 80.57, tail: 44.78}
  triple-conv-la: {cite: [triple-stream], scores: {class_average: 61.76, head: 83.22, tail: 50.70}}
  triple-conv-cb: {cite: [triple-stream], scores: {class_average: 63.56, head: 77.60, tail: 55.95}}
  triple-conv-wb: {cite: [triple-stream], scores: {class_average: 65.66, head: 82.55, tail: 56.26}}

  r50: {cite: [chimpvlm], scores: {top1: 77.45, class_average: 55.17}}
  mvitv2: {cite: [chimpvlm], scores: {top1: 78.31, class_average: 40.45}}
  timesformer: {cite: [chimpvlm], scores: {top1: 78.53, class_average: 45.05}}
  vlm-concat:
    cite: [chimpvlm]
    scores: {top1: 78.57, class_average: 54.01}
    note: &internvideo The paper's encoder is InternVideo, and this recipe's is X-CLIP.
  chimpvlm-cls-pt: {cite: [chimpvlm], scores: {top1: 81.36, class_average: 57.56}}
  chimpvlm-cls-ft:
    cite: [chimpvlm]
    scores: {top1: 84.91, class_average: 61.94}
    note: &book >-
      The paper fine-tunes BERT on a published book. Unless a corpus is given, this recipe uses the
      ethogram's descriptions.
  chimpvlm-dsc-pt: {cite: [chimpvlm], note: &only20k The paper runs this variant on PanAf20K only.}
  chimpvlm-dsc-ft: {cite: [chimpvlm], note: *only20k}
  chimpvlm-random: {cite: [chimpvlm], note: &control The paper does not run this control.}

  r50-20k: {cite: [chimpvlm], scores: {map: 46.03, head: 86.12, middle: 53.22, tail: 9.73}}
  mvitv2-20k: {cite: [chimpvlm], scores: {map: 45.71, head: 88.72, middle: 51.16, tail: 9.76}}
  timesformer-20k: {cite: [chimpvlm], scores: {map: 47.24, head: 88.83, middle: 51.91, tail: 13.29}}
  vlm-concat-20k:
    cite: [chimpvlm]
    scores: {map: 46.90, head: 85.58, middle: 49.92, tail: 14.10}
    note: *internvideo
  chimpvlm-cls-pt-20k:
    cite: [chimpvlm]
    scores: {map: 44.56, head: 85.92, middle: 48.61, tail: 11.45}
  chimpvlm-dsc-pt-20k:
    cite: [chimpvlm]
    scores: {map: 45.73, head: 86.53, middle: 51.35, tail: 15.11}
    note: The paper's descriptions come from published ethograms; the built-in ones do not.
  chimpvlm-cls-ft-20k:
    cite: [chimpvlm]
    scores: {map: 45.87, head: 87.12, middle: 45.28, tail: 16.24}
    note: *book
  chimpvlm-dsc-ft-20k:
    cite: [chimpvlm]
    scores: {map: 48.48, head: 87.91, middle: 52.95, tail: 16.36}
    note: >-
      The paper takes its descriptions from published ethograms, and fine-tunes BERT on a published
      book. Unless others are given, this recipe uses the built-in descriptions for both.
  chimpvlm-random-20k: {cite: [chimpvlm], note: *control}

  triple-small: {cite: [triple-stream]}
  dual-small: {cite: [triple-stream]}
  triple-vlm-wb: {cite: [triple-stream, chimpvlm]}
  vjepa2-probe: {cite: [privi]}
  dinov2-probe: {cite: [privi]}
