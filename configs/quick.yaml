summary: For a CPU and a few hundred labelled clips; it learns the behaviour, not the scene
streams:
  motion: {type: motion, encoder: motion-histograms, frozen: true, size: 64}
  posture: {type: posture, encoder: {type: dinov2, layers: 8}, frozen: true}
weights: {posture: facebook/dinov2-small}
# Posture tells still animals apart, but some of the scene comes with it, so it gets a small say.
fusion: {type: standardised, lead: motion, others: 0.1}
head: linear
sampling: {frames: 16, frame_rate: 12, hop: 8, train_hop: 4, max_windows: 6, focus: motion, size: 112}
train:
  epochs: 25
  # Adam would undo the fusion's shares.
  optimiser: sgd
  lr: 3.0
  weight_decay: 1.0e-4
  # The fit is convex, and a few validation clips would only pick a lucky early epoch.
  select: last
  validate_every: 5
