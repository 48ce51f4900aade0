"""Contract checks for plugin authors. Every built-in component passes them.

    check_stream("difference", {"gain": 2.0})

Each check builds the component as a recipe would, with the options given, and raises
AssertionError with the rule that it breaks.
"""

import inspect
import pickle
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from apezoo import registry
from apezoo.config.loading import load_recipe
from apezoo.config.spec import Part
from apezoo.config.validation import options_model
from apezoo.data.ethogram_files import load_ethogram
from apezoo.data.reader import Reader, Source
from apezoo.data.reading import read_annotations
from apezoo.extraction import Compute, Extractor, Frame, Region
from apezoo.inference.boxes import Boxes, BoxesReader
from apezoo.inference.detector import Detector
from apezoo.inference.exporting import export
from apezoo.inference.writer import Writer
from apezoo.interfaces import (
    ClassCounts,
    ClipShape,
    Encoder,
    Fusion,
    Head,
    Labels,
    Loss,
    Output,
    QueryInitialiser,
    Stream,
)
from apezoo.storage import digest, fingerprint
from apezoo.zoo import limits
from apezoo.zoo.building import labels_of

Options = Mapping[str, Any] | None
BATCH, WIDTH, SIZE = 4, 16, 16
CLASSES = ("sitting", "walking", "climbing_up")


def check_stream(name: str, options: Options = None, *, frames: Sequence[Frame] = ()) -> None:
    """With its extractor. Give `frames` if that reads files beside the video."""
    make = _maker("streams", name, options, Stream, _PlainEncoder)
    extractor = make().extractor()
    _require(extractor.key == make().extractor().key, "an extractor's key must be repeatable")
    crops = check_extractor(extractor, frames=frames)
    clip = torch.from_numpy(crops[:2]).expand(BATCH, -1, -1, -1, -1)
    stream, (grid,) = _check_module(make, lambda module, rows: [module(clip[rows])])
    _require_grid(grid, stream.dim)


def check_extractor(extractor: Extractor, *, frames: Sequence[Frame] = ()) -> np.ndarray:
    """Returns the crops that it made."""
    frames, key = frames or example_frames(), digest(extractor.key)
    made = extractor.extract(frames, SIZE, Compute())
    shapes = [(len(frame.regions), SIZE, SIZE, extractor.channels) for frame in frames]
    _require([each.shape for each in made] == shapes, f"extract must give the shapes {shapes}")
    crops = np.concatenate(made)
    _require(crops.dtype == np.uint8, f"extract must give uint8, not {crops.dtype}")
    _require(digest(extractor.key) == key, "extracting must not change a public attribute")
    copy = _pickled(extractor)
    _require(digest(copy.key) == key, "an extractor's public attributes must be plain settings")
    alone = copy.extract(frames[-1:], SIZE, Compute())[0]
    _require(np.array_equal(alone, made[-1]), "a frame's crops must depend on that frame alone")
    kept = crops.copy()
    mirrored = extractor.mirror(crops)
    _require(np.array_equal(crops, kept), "mirror must not change its argument")
    _require(np.array_equal(extractor.mirror(mirrored), kept), "mirroring twice must undo itself")
    resized = extractor.resize(crops[0], 9)
    _require(resized.shape == (9, 9, extractor.channels), "resize must keep the channels")
    _require(extractor.preview(crops[0]).shape == (SIZE, SIZE, 3), "preview must give RGB")
    return crops


def check_encoder(name: str, options: Options = None, *, frames: int = 2, size: int = 32) -> None:
    make = _maker("encoders", name, options, Encoder, ClipShape(3, frames, size))
    clip = _noise(BATCH, frames, size, size, 3)
    encoder, (grid,) = _check_module(make, lambda module, rows: [module(clip[rows])])
    _require_grid(grid, encoder.dim)


def check_fusion(name: str, options: Options = None, *, streams: int = 2) -> None:
    dims = {f"stream{n}": WIDTH + 8 * n for n in range(streams)}
    grids = {key: _noise(BATCH, 2, 2, 2, dim).requires_grad_() for key, dim in dims.items()}
    fusion, (grid,) = _check_module(
        _maker("fusions", name, options, Fusion, dims),
        lambda module, rows: [module({key: each[rows] for key, each in grids.items()})],
    )
    _require_grid(grid, fusion.dim)
    _require(all(_moved(each) for each in grids.values()), "every stream must get a gradient")


def check_head(
    name: str, options: Options = None, *, grid: Sequence[int] = (2, 2, 2, WIDTH)
) -> None:
    """`grid` is the time, height, width and depth of what it reads."""
    for multi_label in (False, True):
        _check_head(name, options, _noise(BATCH, *grid), Labels(CLASSES, multi_label))


def _check_head(name: str, options: Options, grid: Tensor, labels: Labels) -> None:
    make = _maker("heads", name, options, Head, grid.shape[-1], labels)
    grid.requires_grad_()
    head, (logits, embedding) = _check_module(make, lambda module, rows: module(grid[rows]))
    wanted = (BATCH, len(CLASSES))
    _require(logits.shape == wanted, f"the logits must be {wanted}, not {tuple(logits.shape)}")
    _require(embedding.ndim == 2 and len(embedding) == BATCH, "the embedding must be [B, E]")
    _require(_moved(grid), "the grid must get a gradient")
    for rows in (head.queries, head.classifier and head.classifier.weight):
        _require(rows is None or len(rows) == len(CLASSES), "there must be a row for each class")
    with torch.no_grad():
        if head.has_gallery:
            head.fill_gallery(embedding, _targets(BATCH, labels.multi_label))
        scores = head.scores(Output(logits, embedding))
        again = _reloaded(make, head).scores(Output(logits, embedding))
    _require(scores.shape == wanted, f"the scores must be {wanted}")
    _require(((scores >= 0) & (scores <= 1)).all(), "the scores must lie between 0 and 1")
    whole = labels.multi_label or torch.allclose(scores.sum(1), torch.ones(BATCH), atol=1e-4)
    _require(whole, "with one label at a time, each row of scores must sum to 1")
    _require(torch.equal(scores, again), "a saved head must give the same scores")


def check_loss(name: str, options: Options = None, *, multi_label: bool = False) -> None:
    counts = ClassCounts(torch.tensor([50.0, 9.0, 1.0]), 60, multi_label)
    loss = _maker("losses", name, options, Loss, counts)()
    logits, embedding, target = _noise(6, 3), _noise(6, WIDTH), _targets(6, multi_label)
    batches = {
        "an ordinary batch": (logits, embedding, target),
        "a collapsed batch": (0 * logits, 0 * embedding, target),
        "very confident logits": (1e3 * logits, embedding, target),
        "a batch of one class": (logits, embedding, target[:1].expand(6, -1)),
        "a batch with no two of a class": (logits[:3], embedding[:3], target[:3]),
    }
    for which, (*given, wanted) in batches.items():
        output = Output(*(each.clone().requires_grad_() for each in given))
        value = loss(output, wanted)
        _require(value.ndim == 0 and value.isfinite(), f"{which} must give one finite number")
        _require(value.requires_grad, f"{which} must give a value that is joined to the graph")
        value.backward()
        _require(_finite_gradients(output), f"{which} must give finite gradients")
        if which == "an ordinary batch":
            _require(any(map(_moved, output)), "the loss must give a gradient")
            _require(
                _moved(output.logits) == loss.trains_classifier,
                "trains_classifier must say whether the logits get a gradient",
            )
    head = _PlainHead(WIDTH, Labels(CLASSES, multi_label))
    with torch.no_grad():
        loss.constrain(head)
    _require(all(p.isfinite().all() for p in head.parameters()), "constrain must keep it finite")
    figures = loss.statistics().values()
    _require(all(isinstance(each, int | float) for each in figures), "statistics must be numbers")


def check_queries(name: str, options: Options = None) -> None:
    initialiser = _maker("queries", name, options, QueryInitialiser)()
    _require(not isinstance(initialiser, nn.Module), "a query initialiser must not be a module")
    ethogram = load_ethogram("panaf500").covering(CLASSES)
    for dim in (WIDTH, 3 * WIDTH):
        queries, wanted = initialiser(ethogram, dim), (len(CLASSES), dim)
        _require(queries.shape == wanted, f"queries must be {wanted}, not {tuple(queries.shape)}")
        _require(queries.isfinite().all(), "queries must be finite")
        _require(len(queries.unique(dim=0)) == len(CLASSES), "each behaviour needs its own query")


def check_detector(name: str, options: Options = None) -> None:
    """It loads the detector's weights."""
    detector = _pickled(_maker("detectors", name, options, Detector)())
    detector.load(Compute())
    size = detector.input_size(*example_frames()[0].image.shape[1::-1])
    images = [cv2.resize(frame.image, size) for frame in example_frames()[:2]]
    found = detector.detect(images)
    _require(len(found) == len(images), "detect must answer for each image")
    for boxes, confidences, classes in found:
        _require(boxes.shape == (len(classes), 4), "boxes must be [N, 4], with a class for each")
        _require((boxes[:, :2] <= boxes[:, 2:]).all(), "a box must be left, top, right, bottom")
        _require(confidences.shape == (len(classes),), "each box needs a confidence")
        _require(((confidences >= 0) & (confidences <= 1)).all(), "confidences must be 0 to 1")


def check_reader(name: str, sample: str | Path, **reading: Any) -> None:
    """`sample` holds labels in the reader's format, with their videos."""
    reader = _maker("readers", name, None, Reader)()
    _require(reader.recognises(Source(Path(sample))), "it must recognise its own format")
    annotations = read_annotations(sample, reader=name, **reading)
    _require(annotations.items, "it must find labels in the sample")
    for item in annotations.items:
        _require(item.video in annotations.videos, "each item's video must be among the videos")
        tracks = annotations.videos[item.video].tracks
        _require(item.track is None or item.track in tracks, "each item's track must exist")
        start, end = item.frames or item.seconds or (0, 0)
        _require(start <= end, "an item must not end before it starts")
    chosen = read_annotations(sample, **reading)
    _require(chosen.items == annotations.items, "its priority must win it the sample")


def check_boxes(name: str, sample: str | Path) -> None:
    """`sample` holds boxes in the reader's format."""
    reader = _maker("boxes", name, None, BoxesReader)()
    _require(reader.recognises(Path(sample)), "it must recognise its own format")
    entries, again = reader.read(Path(sample)), reader.read(Path(sample))
    _require(entries, "it must find boxes in the sample")
    for video, boxes in entries.items():
        _require(isinstance(boxes, Boxes), "read must give Boxes")
        _require(_pickled(boxes).key == again[video].key, "the same boxes must have the same key")


def check_writer(name: str, results: str | Path, options: Options = None) -> None:
    """`results` is a folder that `apezoo predict` wrote."""
    _maker("writers", name, options, Writer)

    def contents(folder: Path) -> dict[Path, str]:
        return {path: fingerprint(path) for path in folder.rglob("*") if path.is_file()}

    before = contents(Path(results))
    with tempfile.TemporaryDirectory() as scratch:
        export(results, name, Path(scratch, "export"), **options or {})
        written = contents(Path(scratch))
        _require(any(path.stat().st_size for path in written), "it must write something")
    _require(contents(Path(results)) == before, "it must leave the results as they are")


def check_ethogram(name: str) -> None:
    ethogram = load_ethogram(name)
    for behaviour in ethogram:
        _require(behaviour.descriptions, f"'{behaviour.name}' needs a description, for queries")
        for word in behaviour.synonyms:
            _require(ethogram.find(word) == behaviour, f"'{word}' must mean one behaviour")
    _require(ethogram.source and ethogram.licence, "it must give its source and licence")


def check_recipe(name: str) -> None:
    """That it resolves, builds, and stays within what a saved model may ask for."""
    recipe = load_recipe(name).resolved()
    limits.require_plain_options(recipe.spec)
    outline = limits.outline(recipe.spec, labels_of(load_ethogram(recipe.ethogram)))
    limits.require_modest(outline)
    _require(not recipe.queries or outline.head.queries is not None, "the head has no queries")


def example_frames() -> list[Frame]:
    """Three frames in which a textured patch crosses a textured ground."""
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(0, 120, (12, 16, 3), np.uint8), (64, 48))
    patch = cv2.resize(random.integers(130, 256, (5, 5, 3), np.uint8), (20, 20))
    images = [ground.copy() for _ in range(4)]
    for index, image in enumerate(images):
        image[12:32, 10 + 2 * index : 30 + 2 * index] = patch
    regions = Region((4, 6, 44, 40), (10, 12, 34, 32)), Region((0, 0, 64, 48), (0, 0, 64, 48))
    return [
        Frame(Path("example.mp4"), index, images[index], images[index + 1], 1, regions, ground.copy)
        for index in range(3)
    ]


def _maker(kind: str, name: str, options: Options, base: type, *given: Any) -> Callable[[], Any]:
    target = registry.find(kind, name).load()
    _require(inspect.isclass(target) and issubclass(target, base), f"it must be a {base.__name__}")
    for option, field in options_model(target).model_fields.items():
        _require(field.annotation is not Any, f"the option '{option}' needs a type annotation")
    return partial(Part(type=name, **options or {}).resolved(kind).build, kind, *given)


def _check_module(
    make: Callable[[], Any], run: Callable[[Any, slice], Iterable[Tensor]]
) -> tuple[Any, list[Tensor]]:
    """What holds for every part of a saved model. Returns it, and its outputs when scoring."""
    try:
        with torch.device("meta"):
            make()
    except (RuntimeError, TypeError) as error:
        raise AssertionError("Its constructor must work on the meta device.") from error
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        module = make().train()
        trained = [each for each in run(module, slice(None)) if each.requires_grad]
        learns = any(each.requires_grad for each in module.parameters())
        _require(trained or not learns, "its output must be joined to the graph")
        if trained:
            torch.autograd.backward(trained, [_noise(*each.shape) for each in trained])
        _require(_finite_gradients(module.parameters()), "its gradients must be finite")
        with torch.no_grad():
            outputs = list(run(module.eval(), slice(None)))
            _require(all(each.isfinite().all() for each in outputs), "its output must be finite")
            same = map(torch.equal, outputs, run(module, slice(None)))
            _require(all(same), "outside training, it must not be random")
            same = map(torch.equal, outputs, run(_reloaded(make, module), slice(None)))
            _require(all(same), "whatever it draws or learns must be a parameter or a buffer")
            for whole, alone in zip(outputs, run(module, slice(1)), strict=True):
                same_row = torch.allclose(whole[:1], alone, rtol=1e-3, atol=1e-4)
                _require(same_row, "outside training, a window must not depend on its batch")
    return module, outputs


def _reloaded(make: Callable[[], Any], module: nn.Module) -> Any:
    with limits.Uninitialised():
        fresh = make()
    fresh.load_state_dict(module.state_dict())
    return fresh.eval()


def _pickled(value: Any) -> Any:
    try:
        return pickle.loads(pickle.dumps(value))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise AssertionError(f"{type(value).__name__} must be picklable.") from error


def _require(kept: object, rule: str) -> None:
    if not kept:
        raise AssertionError(f"Contract broken: {rule}.")


def _require_grid(grid: Tensor, dim: int) -> None:
    shape = tuple(grid.shape)
    right = len(shape) == 5 and (shape[0], shape[-1]) == (BATCH, dim)
    _require(right, f"it must give a grid, ({BATCH}, T, H, W, {dim}), not {shape}")


def _finite_gradients(tensors: Iterable[Tensor]) -> bool:
    return all(each.grad is None or each.grad.isfinite().all() for each in tensors)


def _moved(tensor: Tensor) -> bool:
    return tensor.grad is not None and bool(tensor.grad.any())


def _noise(*shape: int) -> Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def _targets(rows: int, multi_label: bool) -> Tensor:
    targets = torch.eye(len(CLASSES))[torch.arange(rows) % len(CLASSES)]
    targets[-1, 1] = multi_label
    return targets


class _PlainEncoder(Encoder):
    dim = WIDTH

    def __init__(self, channels: int) -> None:
        super().__init__(ClipShape(channels, 2, SIZE))
        self.layer = nn.Linear(channels, WIDTH)

    def forward(self, clip: Tensor) -> Tensor:
        wanted = self.layer.in_features
        _require(clip.shape[-1] == wanted, f"normalise must give the stream's {wanted} channels")
        return self.layer(clip)


class _PlainHead(Head):
    classifier: nn.Linear

    def __init__(self, dim: int, labels: Labels) -> None:
        super().__init__(dim, labels)
        self.classifier = nn.Linear(dim, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        embedding = grid.mean((1, 2, 3))
        return Output(self.classifier(embedding), embedding)
