"""From raw video to tracks, scored windows and bouts."""
