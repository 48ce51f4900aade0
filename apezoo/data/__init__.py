"""Video, labels, windows and the cache of what is extracted from them."""
