"""The recogniser: streams, then a fusion, then a head."""
