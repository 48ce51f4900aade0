"""The DensePose stream: each animal as a map of body parts and surface coordinates."""
