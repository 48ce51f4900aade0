"""From detectors or files of boxes to tracks of animals."""
