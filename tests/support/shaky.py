"""A textured square in a textured scene, filmed by a poor camera."""

import cv2
import numpy as np

SIZE = (160, 120)
SIDE = 28


def texture(seed, size=SIZE):
    coarse = np.random.default_rng(seed).uniform(40, 200, (size[1] // 6, size[0] // 6))
    return cv2.resize(coarse.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)


def shifted(image, shift):
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], float)
    return cv2.warpAffine(image, matrix, image.shape[::-1], borderMode=cv2.BORDER_REFLECT)


def filmed(step, *, start=(50, 30), frames=9, scene=0, light=1.0, shake=0, flicker=0, noise=0.5):
    """RGB frames in which the square moves `step` pixels at a time from `start`."""
    random, images = np.random.default_rng(scene), []
    for frame in range(frames):
        image = texture(scene)
        left, top = np.add(start, np.multiply(step, frame))
        image[top : top + SIDE, left : left + SIDE] = texture(1000, (SIDE, SIDE))
        image = shifted(image, random.uniform(-shake, shake, 2))
        image = image * light * random.uniform(1 - flicker, 1 + flicker)
        image = np.rint(image + random.normal(0, noise, image.shape)).clip(0, 255)
        images.append(np.dstack([image.astype(np.uint8)] * 3))
    return images
