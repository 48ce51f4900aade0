"""Each action as the paths of a few key points.

Points are complex numbers in torso lengths: the figure faces along the real axis and the imaginary
axis points up. The origin is on the ground, trunk or branch that holds it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# The rows of a pose. GAZE is the direction of the face, not a position.
HIP, SHOULDER, HEAD, GAZE, NEAR_HAND, FAR_HAND, NEAR_FOOT, FAR_FOOT = range(8)


@dataclass(frozen=True)
class Action:
    pose: Callable[[np.ndarray, np.random.Generator], np.ndarray]  # seconds [T] -> points [8, T]
    place: str  # ground, trunk, branch, back or lens
    velocity: complex = 0  # torso lengths a second


def wave(seconds: np.ndarray, hertz: float, rng: np.random.Generator) -> np.ndarray:
    return np.sin(2 * np.pi * (hertz * rng.uniform(0.8, 1.25) * seconds + rng.random()))


def _pose(*points: np.ndarray | complex) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*points)).astype(complex)


def _gaze(seconds: np.ndarray, rng: np.random.Generator, pitch: float = 0) -> np.ndarray:
    return np.exp(1j * (pitch + rng.uniform(-0.12, 0.12) + 0.18 * wave(seconds, 0.4, rng)))


def _step(cycle: np.ndarray, stride: float, planted: float, lift: float) -> np.ndarray:
    """A hand or foot that keeps its place for the `planted` share of a stride, then swings on."""
    phase = cycle % 1
    swing = np.clip((phase - planted) / (1 - planted), 0, 1)
    forward = stride * (planted / 2 - phase + (1 - np.cos(np.pi * swing)) / 2)
    return forward + 1j * lift * np.sin(np.pi * swing)


def _sitting(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    hip = -0.3 + 0.27j
    lean = rng.uniform(1.2, 1.5) + 0.03 * wave(seconds, 0.3, rng)
    shoulder = hip + (0.9 + 0.02 * wave(seconds, 0.6, rng)) * np.exp(1j * lean)
    head = shoulder + 0.17 + 0.27j
    # The near hand rests by the knee, and in some animals keeps rising towards the mouth.
    raised = rng.choice([0.1, 0.3, 0.9]) * np.clip(wave(seconds, 0.45, rng), 0, 1) ** 2
    hand = (1 - raised) * complex(0.62, rng.uniform(0.3, 0.6)) + raised * (head + 0.35 - 0.3j)
    return _pose(
        hip, shoulder, head, _gaze(seconds, rng), hand, 0.5 + 0.2j, 0.33 + 0.08j, 0.5 + 0.08j
    )


def _standing(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sway = 0.035 * wave(seconds, 0.3, rng) + 0.015j * wave(seconds, 0.6, rng)
    hand, foot = rng.uniform(-0.24, 0.24, 2)
    shoulder = 0.46 + 1.3j + sway
    return _pose(
        -0.48 + 0.98j + sway,
        shoulder,
        shoulder + 0.36 + 0.1j,
        _gaze(seconds, rng, -0.1),
        0.55 + hand + 0.19j,
        0.55 - hand + 0.19j,
        -0.5 + foot + 0.08j,
        -0.5 - foot + 0.08j,
    )


def _gait(
    speed: float, stride: float, planted: float, bounce: float, footfalls: tuple[float, ...]
) -> Action:
    """Travel on knuckles and feet; `footfalls` are the four limbs' delays within a stride."""

    def pose(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        cycle = seconds * speed / stride + rng.random()
        rock = 1j * bounce * np.sin(2 * np.pi * cycle)
        shoulder = 0.46 + 1.27j + rock
        rests = (0.53 + 0.19j, 0.53 + 0.19j, -0.5 + 0.08j, -0.5 + 0.08j)
        limbs = [
            rest + _step(cycle - delay, stride, planted, 0.13 + bounce)
            for rest, delay in zip(rests, footfalls, strict=True)
        ]
        head = shoulder + 0.37 + 0.07j
        return _pose(-0.48 + 0.95j - rock, shoulder, head, _gaze(seconds, rng, -0.15), *limbs)

    return Action(pose, "ground", speed)


def _climb(speed: float) -> Action:
    """Climbing down is climbing up played backwards."""
    stride = 0.95

    def pose(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        cycle = seconds * speed / stride + rng.random()
        heave = 0.04 * np.sin(4 * np.pi * cycle)
        shoulder = -0.62 + 0.42j + heave
        rests = (-0.14 + 1.02j, -0.14 + 1.02j, -0.1 - 0.62j, -0.1 - 0.62j)
        limbs = [
            rest + 1j * _step(cycle - delay, stride, 0.65, 0.17)
            for rest, delay in zip(rests, (0, 0.5, 0.55, 0.05), strict=True)
        ]
        head = shoulder - 0.04 + 0.38j
        return _pose(-0.76 - 0.54j + 1j * heave, shoulder, head, _gaze(seconds, rng, 0.3), *limbs)

    return Action(pose, "trunk", 1j * speed)


def _hanging(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    swing = np.exp(1j * rng.uniform(0.04, 0.16) * wave(seconds, 0.5, rng))
    shoulder = -1.24j * swing
    hip = shoulder - (0.05 + 0.92j) * swing**1.5
    kick = 0.08 * wave(seconds, 0.6, rng)
    one_armed = rng.random() < 0.4
    return _pose(
        hip,
        shoulder,
        shoulder + 0.26 + 0.24j,
        _gaze(seconds, rng),
        -0.2 - 0.12j,
        shoulder + 0.6 - 0.75j + kick if one_armed else 0.42 - 0.12j,
        hip + 0.1 - 1j * rng.uniform(0.55, 0.85) + kick,
        hip + 0.3 - 1j * rng.uniform(0.5, 0.8) - kick,
    )


def _riding(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    hip = -0.25 + 0.2j
    shoulder = hip + 0.9 * np.exp(1j * (rng.uniform(1.0, 1.35) + 0.06 * wave(seconds, 1, rng)))
    head = shoulder + 0.2 + 0.3j
    return _pose(
        hip, shoulder, head, _gaze(seconds, rng), 0.7 + 0.3j, 0.8 + 0.4j, -0.1 - 0.45j, 0.1 - 0.1j
    )


def _peering(seconds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Seen from the front: it leans from side to side and paws at the lens."""
    lean = 0.13 * wave(seconds, 0.45, rng)
    shoulder = lean + 1j * (0.72 + 0.04 * wave(seconds, 0.6, rng))
    hand = -0.85 + 0.95j + 0.14 * wave(seconds, 0.8, rng) + 0.18j * wave(seconds, 0.7, rng)
    tilt = np.exp(0.25j * wave(seconds, 0.5, rng))
    head = shoulder + 0.6 * lean + 0.27j
    return _pose(-0.2j, shoulder, head, tilt, hand, 0.7 - 0.5j, -0.4 - 0.9j, 0.4 - 0.9j)


ACTIONS = {
    "sitting": Action(_sitting, "ground"),
    "walking": _gait(1.25, 1.25, 0.65, 0.02, (0, 0.5, 0.6, 0.1)),
    "standing": Action(_standing, "ground"),
    "hanging": Action(_hanging, "branch"),
    "climbing_up": _climb(0.85),
    "sitting_on_back": Action(_riding, "back"),
    "running": _gait(3.4, 1.9, 0.45, 0.07, (0, 0.2, 0.65, 0.45)),
    "camera_interaction": Action(_peering, "lens"),
    "climbing_down": _climb(-0.85),
}
