"""apezoo's built-in components. They register as any other plugin does."""
