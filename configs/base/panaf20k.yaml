# List this after a recipe in `extends` to give whole videos several labels each.
ethogram: panaf20k
sampling: {protocol: panaf20k}
losses: {bce: {}}
