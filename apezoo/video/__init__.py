"""Finding and decoding videos, and cutting tracks, windows and crops from them."""
