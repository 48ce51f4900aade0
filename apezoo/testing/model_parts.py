"""Checks of the components that a model is built and trained from."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from apezoo.extraction import Frame, WindowExtractor
from apezoo.interfaces import (
    Augmenter,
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
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.testing._contract import Options, maker, pickled, require
from apezoo.testing.example_video import example_frames, frames_of
from apezoo.testing.footage import SIZE, check_extractor, check_window_extractor
from apezoo.zoo import limits

BATCH, WIDTH = 4, 16
CLASSES = ("sitting", "walking", "climbing_up")


def check_stream(
    name: str,
    options: Options = None,
    *,
    frames: Sequence[Frame] = (),
    video: str | Path | None = None,
) -> None:
    """With its extractor. If it reads files beside a video, give a short `video` with them."""
    make = maker("streams", name, options, Stream, _PlainEncoder)
    extractor = make().extractor()
    require(extractor.key == make().extractor().key, "an extractor's key must be repeatable")
    if isinstance(extractor, WindowExtractor):
        arrays = check_window_extractor(extractor, Path(video or example_frames()[0].video))
        clip = torch.from_numpy(arrays[np.arange(BATCH) % len(arrays)])
    else:
        crops = check_extractor(extractor, frames=frames_of(Path(video)) if video else frames)
        clip = torch.from_numpy(crops[:2]).expand(BATCH, -1, -1, -1, -1)
    stream, (grid,) = _check_module(make, lambda module, rows: [module(clip[rows])])
    _require_grid(grid, stream.dim)


def check_encoder(name: str, options: Options = None, *, frames: int = 2, size: int = 32) -> None:
    make = maker("encoders", name, options, Encoder, ClipShape(3, frames, size))
    clip = _noise(BATCH, frames, size, size, 3)
    encoder, (grid,) = _check_module(make, lambda module, rows: [module(clip[rows])])
    _require_grid(grid, encoder.dim)


def check_fusion(name: str, options: Options = None, *, streams: int = 2) -> None:
    dims = {f"stream{n}": WIDTH + 8 * n for n in range(streams)}
    grids = {key: _noise(BATCH, 2, 2, 2, dim).requires_grad_() for key, dim in dims.items()}
    fusion, (grid,) = _check_module(
        maker("fusions", name, options, Fusion, dims),
        lambda module, rows: [module({key: each[rows] for key, each in grids.items()})],
    )
    _require_grid(grid, fusion.dim)
    require(all(_moved(each) for each in grids.values()), "every stream must get a gradient")


def check_head(
    name: str, options: Options = None, *, grid: Sequence[int] = (2, 2, 2, WIDTH)
) -> None:
    """`grid` is the time, height, width and depth of what it reads."""
    for multi_label in (False, True):
        _check_head(name, options, _noise(BATCH, *grid), Labels(CLASSES, multi_label))


def _check_head(name: str, options: Options, grid: Tensor, labels: Labels) -> None:
    make = maker("heads", name, options, Head, grid.shape[-1], labels)
    grid.requires_grad_()
    head, (logits, embedding) = _check_module(make, lambda module, rows: module(grid[rows]))
    wanted = (BATCH, len(CLASSES))
    require(logits.shape == wanted, f"the logits must be {wanted}, not {tuple(logits.shape)}")
    require(embedding.ndim == 2 and len(embedding) == BATCH, "the embedding must be [B, E]")
    require(_moved(grid), "the grid must get a gradient")
    for rows in (head.queries, head.classifier and head.classifier.weight):
        require(rows is None or len(rows) == len(CLASSES), "there must be a row for each class")
    with torch.no_grad():
        if head.has_gallery:
            head.fill_gallery(embedding, _targets(BATCH, labels.multi_label))
        scores = head.scores(Output(logits, embedding))
        again = _reloaded(make, head).scores(Output(logits, embedding))
    require(scores.shape == wanted, f"the scores must be {wanted}")
    require(((scores >= 0) & (scores <= 1)).all(), "the scores must lie between 0 and 1")
    whole = labels.multi_label or torch.allclose(scores.sum(1), torch.ones(BATCH), atol=1e-4)
    require(whole, "with one label at a time, each row of scores must sum to 1")
    require(torch.equal(scores, again), "a saved head must give the same scores")


def check_loss(name: str, options: Options = None, *, multi_label: bool = False) -> None:
    counts = ClassCounts(torch.tensor([50.0, 9.0, 1.0]), 60, multi_label)
    loss = maker("losses", name, options, Loss, counts)()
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
        require(value.ndim == 0 and value.isfinite(), f"{which} must give one finite number")
        require(value.requires_grad, f"{which} must give a value that is joined to the graph")
        value.backward()
        require(_finite_gradients(output), f"{which} must give finite gradients")
        if which == "an ordinary batch":
            require(any(map(_moved, output)), "the loss must give a gradient")
            require(
                _moved(output.logits) == loss.trains_classifier,
                "trains_classifier must say whether the logits get a gradient",
            )
    head = _PlainHead(WIDTH, Labels(CLASSES, multi_label))
    with torch.no_grad():
        loss.constrain(head)
    require(all(p.isfinite().all() for p in head.parameters()), "constrain must keep it finite")
    figures = loss.statistics().values()
    require(all(isinstance(each, int | float) for each in figures), "statistics must be numbers")


def check_augmentation(name: str, options: Options = None) -> None:
    augmenter = pickled(maker("augmentations", name, options, Augmenter)())
    pictures = np.stack([frame.image[:, :48] for frame in example_frames()])
    clips = {"rgb": pictures, "flow": pictures[..., :2].copy(), "audio": _noise(3, 8).numpy()}
    given, varied = {key: clip.copy() for key, clip in clips.items()}, False
    for seed in range(64):
        made, again = (augmenter(given, np.random.default_rng(seed)) for _ in range(2))
        for key, clip in made.items():
            like = key in clips and (clip.shape, clip.dtype) == (clips[key].shape, clips[key].dtype)
            require(like, "it must keep each stream's name, shape and type")
            require(np.array_equal(given[key], clips[key]), "it must not change its argument")
            require(np.array_equal(clip, again.get(key, [])), "it must draw from `random` alone")
            varied |= not np.array_equal(clip, clips[key])
    require(varied, "it must vary some window")


def check_queries(name: str, options: Options = None) -> None:
    initialiser = maker("queries", name, options, QueryInitialiser)()
    require(not isinstance(initialiser, nn.Module), "a query initialiser must not be a module")
    ethogram = load_ethogram("panaf500").covering(CLASSES)
    for dim in (WIDTH, 3 * WIDTH):
        queries, wanted = initialiser(ethogram, dim), (len(CLASSES), dim)
        require(queries.shape == wanted, f"queries must be {wanted}, not {tuple(queries.shape)}")
        require(queries.isfinite().all(), "queries must be finite")
        require(len(queries.unique(dim=0)) == len(CLASSES), "each behaviour needs its own query")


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
        require(trained or not learns, "its output must be joined to the graph")
        if trained:
            torch.autograd.backward(trained, [_noise(*each.shape) for each in trained])
        require(_finite_gradients(module.parameters()), "its gradients must be finite")
        with torch.no_grad():
            outputs = list(run(module.eval(), slice(None)))
            require(all(each.isfinite().all() for each in outputs), "its output must be finite")
            same = map(torch.equal, outputs, run(module, slice(None)))
            require(all(same), "outside training, it must not be random")
            same = map(torch.equal, outputs, run(_reloaded(make, module), slice(None)))
            require(all(same), "whatever it draws or learns must be a parameter or a buffer")
            for whole, alone in zip(outputs, run(module, slice(1)), strict=True):
                same_row = torch.allclose(whole[:1], alone, rtol=1e-3, atol=1e-4)
                require(same_row, "outside training, a window must not depend on its batch")
    return module, outputs


def _reloaded(make: Callable[[], Any], module: nn.Module) -> Any:
    with limits.Uninitialised():
        fresh = make()
    fresh.load_state_dict(module.state_dict())
    return fresh.eval()


def _require_grid(grid: Tensor, dim: int) -> None:
    shape = tuple(grid.shape)
    right = len(shape) == 5 and (shape[0], shape[-1]) == (BATCH, dim)
    require(right, f"it must give a grid, ({BATCH}, T, H, W, {dim}), not {shape}")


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
        require(clip.shape[-1] == wanted, f"normalise must give the stream's {wanted} channels")
        return self.layer(clip)


class _PlainHead(Head):
    classifier: nn.Linear

    def __init__(self, dim: int, labels: Labels) -> None:
        super().__init__(dim, labels)
        self.classifier = nn.Linear(dim, len(labels.names))

    def forward(self, grid: Tensor) -> Output:
        embedding = grid.mean((1, 2, 3))
        return Output(self.classifier(embedding), embedding)
