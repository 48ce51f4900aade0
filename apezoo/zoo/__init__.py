"""The model that users hold, its folder, its card and the Hub."""
