"""The PanAf data sets' annotations."""
