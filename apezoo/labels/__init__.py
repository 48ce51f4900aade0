"""Labelled footage: reading it, checking it and splitting it."""
