"""Lets an ordinary MMAction2 config train an apezoo model with MMAction2's own pipeline.

custom_imports = dict(imports=["apezoo.training.mmaction_bridge"])
model = dict(type="ApezooRecogniser", recipe="rgb-rc")
custom_hooks = [dict(type="ApezooHook")]
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dist import all_gather_object, get_dist_info
from mmengine.registry import DATASETS, HOOKS, MODELS
from mmengine.runner import Runner
from torch import Tensor

from apezoo.config.recipe_files import Overrides, RecipeSource, load_recipe
from apezoo.errors import ConfigError
from apezoo.ethogram import Ethogram
from apezoo.extraction import Extractor, Frame, Region
from apezoo.interfaces import ClassCounts, Output
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.compute import choose_compute
from apezoo.model.objective import Objective
from apezoo.openmmlab import mmaction_models
from apezoo.samples.window_dataset import class_counts
from apezoo.training.hooks import Constrain, learner_of
from apezoo.training.learner import Learner
from apezoo.zoo.build import assemble, start

mmaction_models()


@MODELS.register_module()
class ApezooRecogniser(Learner):
    """Takes `FormatShape("NCTHW")` clips, unnormalised, and makes every stream from them.

    MMAction2's label numbers index `labels`, which defaults to the recipe's ethogram.
    """

    def __init__(
        self,
        recipe: RecipeSource,
        overrides: Overrides = (),
        labels: Sequence[str] | None = None,
        multi_label: bool | None = None,
    ) -> None:
        self.recipe = load_recipe(_plain(recipe), _plain(overrides)).resolved()
        known = load_ethogram(self.recipe.ethogram)
        behaviours = known.covering(labels or known.labels).behaviours
        several = known.multi_label if multi_label is None else multi_label
        self.ethogram = Ethogram(known.name, behaviours, known.species, multi_label=several)
        # The losses need the class counts, which ApezooHook reads from the data.
        unknown = ClassCounts(torch.zeros(len(behaviours)), 0, several)
        super().__init__(assemble(self.recipe, self.ethogram), Objective([], unknown))
        settings = self.recipe.train
        self.recogniser.precision = choose_compute(settings.device, settings.precision).precision

    def forward(  # type: ignore[override]
        self, inputs: Sequence[Tensor], data_samples: Any = None, mode: str = "tensor"
    ) -> Any:
        output = self.recognise(inputs)
        views = [len(each) for each in inputs]
        if mode == "loss":
            if not self.objective.terms:
                raise ConfigError("Add dict(type='ApezooHook') to the config's custom_hooks.")
            return self.losses(output, self.targets([s.gt_label for s in data_samples], views))
        if mode == "predict":
            scores = self.recogniser.head.scores(output).split(views)
            for sample, each in zip(data_samples, scores, strict=True):
                sample.set_pred_score(each.mean(0))
                sample.set_pred_label(each.mean(0).argmax(keepdim=True))
            return data_samples
        return output.logits

    def recognise(self, inputs: Sequence[Tensor]) -> Output:
        clips = torch.cat(list(inputs)).permute(0, 2, 3, 4, 1).byte().contiguous().cpu().numpy()
        stride = self.recipe.sampling.stride
        frames = [frame for clip in clips for frame in _frames(clip, stride)]
        streams = {}
        for name, (extractor, size) in self.recogniser.extractors().items():
            if not isinstance(extractor, Extractor):
                raise ConfigError(
                    f"MMAction2's pipeline gives only frames, which the stream '{name}' does not "
                    "read; train this recipe with `apezoo train`."
                )
            crops = np.concatenate(extractor.extract(frames, size, self.recogniser.compute))
            streams[name] = torch.from_numpy(crops).unflatten(0, clips.shape[:2])
        return self.recogniser(streams)

    def targets(self, labels: Sequence[Any], views: Sequence[int]) -> Tensor:
        """From class numbers, or from the 0/1 vectors of MMAction2's multi-class datasets."""
        targets = torch.zeros(len(labels), len(self.ethogram))
        for row, label in zip(targets, map(torch.as_tensor, labels), strict=True):
            row[label.cpu().bool() if label.is_floating_point() else label.cpu()] = 1
        return targets.repeat_interleave(torch.tensor(views), dim=0)


@HOOKS.register_module()
class ApezooHook(Constrain):
    """Loads pretrained weights, counts the classes, applies constraints and fills the gallery."""

    def before_run(self, runner: Runner) -> None:
        model = _model(runner)
        # A run that only tests has not built its training loop.
        if isinstance(runner._train_loop, dict | None):
            return
        start(model.recogniser, model.recipe, model.ethogram)
        dataset = runner.train_dataloader.dataset
        labels = [each["label"] for each in dataset.load_data_list()]
        targets = model.targets(labels, [1] * len(labels)).numpy()
        counts = class_counts(targets, model.ethogram.multi_label)
        objective = Objective(model.recipe.loss_terms, counts)
        model.objective = objective.to(model.recogniser.compute.device)

    @torch.no_grad()
    def after_train_epoch(self, runner: Runner) -> None:
        model = _model(runner)
        if not model.recogniser.head.has_gallery:
            return
        # The training clips, through the validation pipeline where there is one.
        plain = (runner.cfg.get("val_dataloader") or runner.cfg.train_dataloader).dataset.pipeline
        dataset = {**runner.cfg.train_dataloader.dataset, "pipeline": plain, "test_mode": True}
        rank, processes = get_dist_info()
        clips = DATASETS.build(dataset)
        model.eval()
        found = []
        for sample in map(clips.__getitem__, range(rank, len(clips), processes)):
            target = model.targets([sample["data_samples"].gt_label], [len(sample["inputs"])])
            found.append((model.recognise([sample["inputs"]]).embedding.cpu(), target))
        model.train()
        columns = zip(*(pair for part in all_gather_object(found) for pair in part), strict=True)
        device = model.recogniser.compute.device
        model.recogniser.head.fill_gallery(*(torch.cat(each).to(device) for each in columns))

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        # These are pickled as objects, which would stop torch from resuming.
        checkpoint["message_hub"]["log_scalars"] = {}
        checkpoint["message_hub"]["runtime_info"].pop("eta", None)


def _model(runner: Runner) -> ApezooRecogniser:
    model = learner_of(runner)
    if not isinstance(model, ApezooRecogniser):
        raise ConfigError("ApezooHook needs model = dict(type='ApezooRecogniser', ...).")
    return model


def _plain(value: Any) -> Any:
    return value.to_dict() if hasattr(value, "to_dict") else value


def _frames(clip: np.ndarray, stride: int) -> list[Frame]:
    whole = (0, 0, clip.shape[2], clip.shape[1])
    background = cache(lambda: np.median(clip, axis=0).astype(np.uint8))
    partners = [*range(1, len(clip)), max(len(clip) - 2, 0)]
    return [
        Frame(Path(), n, clip[n], clip[m], (m - n) * stride, (Region(whole, whole),), background)
        for n, m in enumerate(partners)
    ]
