"""CVAT for video: tracks of boxes, with their attributes."""
