summary: No training; posture from pictures, and travel from motion
zero_shot: true
streams:
  appearance: {type: appearance, encoder: unchanged, frozen: true}
  travel: {type: travel, encoder: unchanged, frozen: true}
fusion: concat
head: looks-and-motion
queries: siglip
# One second, every half second, whatever the camera's rate.
sampling: {frames: 8, frame_rate: 8, hop: 4}
