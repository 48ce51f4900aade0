"""The built-in encoders."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component("encoders", "dinov2", f"{__name__}.dinov2:DinoV2", "DINOv2, frame by frame")
    yield Component("encoders", "vjepa2", f"{__name__}.vjepa2:VJepa2", "V-JEPA 2's video encoder")
    yield Component(
        "encoders", "mvitv2", f"{__name__}.mvitv2:MViTv2", "MViTv2, a multiscale video transformer"
    )
    yield Component(
        "encoders",
        "timesformer",
        f"{__name__}.timesformer:TimeSformer",
        "TimeSformer, ChimpVLM's encoder",
    )
    yield Component("encoders", "xclip", f"{__name__}.xclip:XClip", "X-CLIP's video encoder")
    yield Component(
        "encoders",
        "slow-resnet",
        f"{__name__}.slow_resnet:SlowResNet",
        "MMAction2's 3-D ResNet (Slow pathway)",
    )
    yield Component(
        "encoders",
        "motion-histograms",
        f"{__name__}.histograms:MotionHistograms",
        "Histograms of flow around what moves; it has no weights",
    )
