"""Metrics, their intervals and their plots."""
