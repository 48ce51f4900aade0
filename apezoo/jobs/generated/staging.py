"""Turns what each ape is to do into a figure that moves through a scene."""

from dataclasses import dataclass

import numpy as np

from apezoo.jobs.generated.backdrops import LANES, Scene
from apezoo.jobs.generated.drawn_ape import Figure
from apezoo.jobs.generated.poses import ACTIONS, HIP, SHOULDER
from apezoo.jobs.generated.skin import random_skin

FPS = 24
SHORTEST_BOUT = 24  # frames

_CHANGE = 8  # frames taken to move from one posture to the next
_JUVENILE = 0.58  # of its carrier's size


@dataclass(frozen=True)
class Role:
    behaviour: str
    then: str | None = None  # what it changes to, about half-way through
    arrives_late: bool = False  # it travels in from outside the frame


@dataclass(frozen=True)
class Ape:
    figure: Figure
    behaviours: list[str]  # one a frame
    nearness: float  # nearer apes are drawn later
    carrier: bool = False  # it is there only to be ridden


def _perform(
    role: Role, frames: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[str], slice]:
    """The pose and path in torso lengths, the labels, and the frames that must stay in view."""
    pace = rng.uniform(0.8, 1.25)
    seconds = pace * np.arange(frames) / FPS
    action = ACTIONS[role.behaviour]
    pose, velocity = action.pose(seconds, rng), np.full(frames, action.velocity, complex)
    labels, middle = [role.behaviour] * frames, frames // 2
    if role.then:
        middle = int(rng.integers(SHORTEST_BOUT, frames - SHORTEST_BOUT + 1))
        share = np.clip((np.arange(frames) - middle + 0.5) / _CHANGE + 0.5, 0, 1)
        pose += share * (ACTIONS[role.then].pose(seconds, rng) - pose)
        velocity += share * (ACTIONS[role.then].velocity - velocity)
        labels[middle:] = [role.then] * (frames - middle)
    in_view = slice(max(middle - SHORTEST_BOUT, 0), middle + SHORTEST_BOUT)
    return pose, np.cumsum(velocity) * pace / FPS, labels, in_view


def _fit(path: np.ndarray, low: float, high: float, share: float) -> float:
    """The shift that puts a path `share` of the way across a range, or centres it if too long."""
    room = high - low - np.ptp(path)
    return low - path.min() + room * (share if room > 0 else 0.5)


def _stage_one(
    role: Role, lane: int, scene: Scene, frames: int, rng: np.random.Generator
) -> list[Ape]:
    height, width = scene.images[0].shape[:2]
    unit = min(height, width / 1.5) * rng.uniform(0.15, 0.21)
    facing = int(rng.choice([-1, 1]))
    ridden = ACTIONS[role.behaviour].place == "back"
    performed = Role("walking") if ridden else role
    place = ACTIONS[performed.behaviour].place
    pose, path, labels, in_view = _perform(performed, frames, rng)
    x, y = facing * unit * path.real, -unit * path.imag
    across = (lane + rng.uniform(0.2, 0.8)) / LANES

    if place == "trunk":
        x += scene.trunks[lane] * width - facing * 0.05 * unit
        y += _fit(y[in_view], 1.1 * unit, 0.85 * height - unit, rng.random())
    elif place == "branch":
        x += across * width
        y += np.interp(across, (0, 1), scene.bough) * height
    elif place == "lens":
        unit *= 3
        x += (0.25 + 0.5 * across) * width
        y += height + unit * rng.uniform(-0.15, 0.15)
    else:
        y += height * rng.uniform(0.8, 0.97)
        if role.arrives_late:
            x += (-1.3 * unit if facing > 0 else width + 1.3 * unit) - x[frames // 12]
        else:
            x += _fit(x[in_view], unit, width - unit, across)

    origin = x + 1j * y
    skin = random_skin(rng, frontal=place == "lens", facing=facing)
    nearness = {"ground": y[0], "lens": np.inf}.get(place, 0)
    apes = [Ape(Figure(skin, pose, place, origin, unit, facing), labels, nearness, ridden)]
    if ridden:
        back = 0.6 * pose[HIP] + 0.4 * pose[SHOULDER] + 0.3j
        seat = origin + unit * (facing * back.real - 1j * back.imag)
        pose, _, labels, _ = _perform(role, frames, rng)
        skin = random_skin(rng, frontal=False, facing=facing)
        rider = Figure(skin, pose, "back", seat, _JUVENILE * unit, facing)
        apes.append(Ape(rider, labels, nearness))
    return apes


def stage(roles: list[Role], scene: Scene, frames: int, rng: np.random.Generator) -> list[Ape]:
    """The apes from farthest to nearest; a rider brings a walking adult with it."""
    lanes = rng.permutation(LANES).tolist()
    apes = [ape for role in roles for ape in _stage_one(role, lanes.pop(), scene, frames, rng)]
    return sorted(apes, key=lambda ape: ape.nearness)
