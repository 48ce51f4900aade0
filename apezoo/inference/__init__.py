"""One video through a model, and batches of them."""
