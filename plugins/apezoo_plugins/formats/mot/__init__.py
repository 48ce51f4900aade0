"""MOT text files."""
