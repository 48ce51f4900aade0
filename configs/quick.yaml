summary: For a CPU and a few hundred labelled clips; it weighs looks against motion across scenes
streams:
  motion: {type: motion, either_way: true, encoder: motion-histograms, frozen: true, size: 64}
  posture:
    type: stills
    frames: 2
    either_way: true
    middle: 0.5
    encoder: {type: dinov2, tokens: both}
    frozen: true
  looks: {type: appearance, encoder: unchanged, frozen: true}
weights: {posture: facebook/dinov2-small}
fusion: standardised
head: linear
sampling: {frames: 16, frame_rate: 12, max_windows: 4, cover: true, focus: motion, size: 224}
train: {optimiser: ridge, scenes_by: posture, find_animals: auto}
