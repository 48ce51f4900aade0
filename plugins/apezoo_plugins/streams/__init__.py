"""The built-in streams, and their augmentations."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "streams",
        "densepose",
        "apezoo_plugins.densepose.stream:DensePoseStream",
        "Body parts and surface coordinates (IUV) from DensePose-chimp",
        licences={"DensePose-chimp": "cc-by-sa-3.0"},
    )
    yield Component(
        "augmentations",
        "erase",
        "apezoo_plugins.augmentations.erase:Erase",
        "Hide a part of the crop, as foliage does",
    )
    yield Component("streams", "audio", f"{__name__}.audio:AudioStream", "The sound's spectrogram")
    yield Component(
        "streams",
        "keypoints",
        f"{__name__}.keypoints:KeypointsStream",
        "Points on the body, from DeepLabCut's or SLEAP's files",
    )
    yield Component("streams", "rgb", f"{__name__}.rgb:RgbStream", "The frames as they are")
    yield Component(
        "streams",
        "stills",
        f"{__name__}.still_frames:StillsStream",
        "One frame of each window, or a few",
    )
    yield Component("streams", "flow", f"{__name__}.flow:FlowStream", "Dual TV-L1 optical flow")
    yield Component(
        "streams",
        "motion",
        f"{__name__}.motion:MotionStream",
        "Flow and change, freed of shake, flicker and darkness",
    )
    yield Component(
        "streams",
        "posture",
        f"{__name__}.posture:PostureStream",
        "An image encoder's view of the animal, less the scene",
    )
