"""Recipes and model specs: reading, merging and validating them, with no torch."""
