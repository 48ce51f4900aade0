"""Labelled windows, and the cached inputs that training and evaluation share."""
