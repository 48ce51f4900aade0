import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def moving_pair():
    """Makes a noisy texture that shifts by `shift`, with a patch that goes its own way."""

    def make(height, width, shift=(1.5, -0.75), seed=0):
        rng = np.random.default_rng(seed)
        noise = rng.normal(size=(height + 64, width + 64)).astype(np.float32)
        scene = 128 + sum(40 * blur * cv2.GaussianBlur(noise, None, blur) for blur in (1.5, 6))
        y, x = np.indices((height, width), np.float32) + 32
        moved = cv2.remap(scene, x - shift[0], y - shift[1], cv2.INTER_CUBIC)
        still = scene[32:-32, 32:-32]
        moved[: height // 4, : width // 4] = still[: height // 4, : width // 4]
        frames = (frame + rng.normal(size=frame.shape) for frame in (still, moved))
        return tuple(frame.clip(0, 255).astype(np.uint8) for frame in frames)

    return make
