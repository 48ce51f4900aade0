"""The built-in augmentations, which are offered with the streams that they vary."""
