"""Figures for a whole study, from one results folder or several."""
