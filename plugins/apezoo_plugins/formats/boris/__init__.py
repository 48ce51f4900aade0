"""BORIS projects and exports."""
