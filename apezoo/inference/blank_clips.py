"""Telling a clip with nothing in it from one whose animal keeps still, where there are no boxes."""

import cv2
import numpy as np

from apezoo.console import say
from apezoo.errors import WeightsError
from apezoo.extraction import Compute
from apezoo.tracking.detected_boxes import DetectedBoxes, Detecting
from apezoo.tracking.scene_change import CLOCK_SHARE, STIR, brightness, difference, patches
from apezoo.tracking.species_choice import ANY, choose_species
from apezoo.tracking.stillness import LEAST_STILL_S
from apezoo.video.decoding import VideoInfo
from apezoo.video.reel import reel_of
from apezoo.video.tracks import NOTHING

# Log brightness. A covered lens or a dead sensor has no edge this strong.
FAINTEST_EDGE = 0.06
EMPTY_CHANCE = 0.8


def is_blank(info: VideoInfo, compute: Compute, *, real: bool) -> bool:
    """Nothing moves, and the picture is featureless or, in `real` footage, shows no animal."""
    reel = reel_of(info)
    views = (brightness(image) for _, image in reel.images(reel.frames[::2].tolist()))
    first = next(views)
    if any(patches(difference(first, view) > STIR).any() for view in views):
        return False
    clock = round(2 * CLOCK_SHARE * len(first))
    scene = first[clock : len(first) - clock]
    if not patches(np.abs(scene - cv2.GaussianBlur(scene, (0, 0), 3)) > FAINTEST_EDGE).any():
        return True
    return real and info.duration >= LEAST_STILL_S and _shows_no_animal(info, compute)


def _shows_no_animal(info: VideoInfo, compute: Compute) -> bool:
    """Neither as a whole nor in any box, since the detector cannot see every subject."""
    species = choose_species(ANY)
    try:
        if species.chances(info, None, compute).get(NOTHING, 0) < EMPTY_CHANCE:
            return False
        tracks = DetectedBoxes(Detecting.of(None), compute).tracks(info)
        return not any(t.species and t.species.study for t in species.named(info, tracks, compute))
    except WeightsError as error:
        say(f"Nothing moves in {info.path.name}, but it cannot be checked for animals. {error}")
        return False
