"""The papers' dual- and triple-stream models on a raw 720x404 clip with one animal's boxes.

The stock way is OpenCV's flow over the whole frame, DensePose over the whole frame, and MMAction2's
backbones in fp32. It costs the same for every frame, so a short excerpt gives the ratio. Its
DensePose is apezoo's network made to see everything, which is faster than detectron2's.
The encoders have inflated ImageNet weights and the rest is random, so agreement is the error in
the embeddings.

    python benchmarks/prediction.py [dual] [triple] [--frames 360]
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

import apezoo
from apezoo.model.compute import choose_compute
from apezoo.video.tracks import Track
from apezoo.zoo.build import describe
from apezoo.zoo.manifest import Provenance
from apezoo_plugins.densepose.patches import Area
from side_by_side import (
    INFLATED,
    StockSlowR50,
    begin,
    compare,
    relative_error,
    run,
    trap_frames,
    wandering_box,
    write_clip,
)

CASES = {
    "dual": ("dual-avg-rc", {}, 25),
    "triple": ("triple-conv-wb", {"streams.densepose.random_weights": True}, 6),
}
# The resized frame, in cells of DensePose's decoder.
WHOLE_FRAME = Area(0, 0, 335, 189)


def as_stock(model: apezoo.Model) -> ExitStack:
    recogniser = model.recogniser
    changes = [
        patch.object(recogniser, "precision", "fp32"),
        patch("apezoo.model.recogniser.accelerated", lambda stream, _: stream),
        patch.object(recogniser.stream("flow").extractor(), "backend", "opencv"),
        patch("apezoo_plugins.streams.flow.MARGIN", 10_000),
        patch("apezoo_plugins.densepose.network.Area", lambda *_: WHOLE_FRAME),
        *(patch.object(s, "encoder", StockSlowR50(s.encoder)) for s in recogniser.streams.values()),
    ]
    stack = ExitStack()
    for change in changes:
        stack.enter_context(change)
    return stack


def measure(name: str, clip: Path, track: Track) -> None:
    recipe, settings, reach = CASES[name]
    # A k-NN head has no gallery until it is trained.
    recogniser = apezoo.build(recipe, settings | {"head": {"type": "linear"}})
    for stream in recogniser.streams.values():
        stream.encoder.load_pretrained(INFLATED)
    recogniser.eval().run_on(choose_compute())
    ethogram = apezoo.Ethogram.of(recogniser.labels.names)
    model = apezoo.Model(recogniser, describe(recogniser, ethogram, Provenance()))
    cold = run(lambda: model.embed(clip, [track]))
    ours = run(lambda: model.embed(clip, [track]))
    with as_stock(model):
        stock = run(lambda: model.embed(clip, [track]))
    agreement = f"embeddings' {relative_error(ours.result, stock.result)}"
    compare(name, stock, ours, reach, f"{agreement}; the first call took {cold.seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(CASES))
    parser.add_argument("--frames", type=int, default=15, help="360 is a whole 15 s clip")
    arguments = parser.parse_args()
    begin()
    with tempfile.TemporaryDirectory() as folder:
        clip = write_clip(Path(folder, "clip.mp4"), trap_frames(arguments.frames))
        track = Track("0", np.arange(arguments.frames), wandering_box(arguments.frames))
        for name in arguments.models:
            measure(name, clip, track)


if __name__ == "__main__":
    main()
