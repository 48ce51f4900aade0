"""The built-in encoders."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_ENCODERS = {
    "dinov2": ("dinov2:DinoV2", "DINOv2, frame by frame"),
    "vjepa2": ("vjepa2:VJepa2", "V-JEPA 2's video encoder"),
    "mvitv2": ("mvitv2:MViTv2", "MViTv2, a multiscale video transformer"),
    "timesformer": ("timesformer:TimeSformer", "TimeSformer, ChimpVLM's encoder"),
    "xclip": ("xclip:XClip", "X-CLIP's video encoder"),
    "slow-resnet": ("slow_resnet:SlowResNet", "MMAction2's 3-D ResNet (Slow pathway)"),
    "motion-histograms": (
        "histograms:MotionHistograms",
        "Histograms of flow around what moves; it has no weights",
    ),
}
_LICENCES = {
    "dinov2": {"facebook/dinov2-small": "apache-2.0", "facebook/dinov2-base": "apache-2.0"},
    "vjepa2": {"facebook/vjepa2-vitl-fpc64-256": "mit"},
    "timesformer": {"facebook/timesformer-base-finetuned-k400": "cc-by-nc-4.0"},
    "xclip": {"microsoft/xclip-base-patch32": "mit"},
    "slow-resnet": dict.fromkeys(
        ("kinetics400", "timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"), "apache-2.0"
    ),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, (target, summary) in _ENCODERS.items():
        yield Component(
            "encoders", name, f"{__name__}.{target}", summary, licences=_LICENCES.get(name)
        )
