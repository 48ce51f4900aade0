"""ELAN."""
