summary: No training; X-CLIP on the behaviours' bare names, as a baseline
zero_shot: true
streams:
  rgb: {type: rgb, encoder: xclip, frozen: true}
head: xclip
queries: {type: xclip, text: names, template: "{behaviour}"}
weights: {rgb: microsoft/xclip-base-patch32, head: microsoft/xclip-base-patch32}
# Eight frames over two seconds, whatever the camera's rate.
sampling: {frames: 8, frame_rate: 4, stride: 1, size: 224}
