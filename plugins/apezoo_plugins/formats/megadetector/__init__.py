"""MegaDetector's JSON."""
