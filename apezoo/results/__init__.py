"""What was found in videos: the store, its tables and its exports."""
