"""What people look at: the review page and annotated video."""
