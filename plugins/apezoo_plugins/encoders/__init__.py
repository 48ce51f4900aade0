"""The built-in encoders."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_ENCODERS = {
    "timm": ("timm_backbone:TimmBackbone", "Any image model of timm, frame by frame"),
    "mmaction": ("mmaction_backbone:MMActionBackbone", "Any video backbone of MMAction2"),
    "transformers": (
        "transformers_backbone:TransformersBackbone",
        "An image or video model of transformers",
    ),
    "sequence": ("sequence:Sequence", "Convolutions over time, for keypoints and sound"),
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
    "transformers": dict.fromkeys(
        ("google/vit-base-patch16-224", "microsoft/resnet-50"), "apache-2.0"
    ),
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
