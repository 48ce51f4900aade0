"""What apezoo adds to the Runner's loop."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner

from apezoo.config.recipe import Training
from apezoo.console import progress
from apezoo.errors import ConfigError, OutputError
from apezoo.model import processes
from apezoo.storage import atomic_path
from apezoo.training.learner import Learner


@dataclass
class TrainingHistory:
    """The course of a run so far."""

    history: list[dict[str, Any]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = -1.0
    best_state: dict[str, Any] = field(default_factory=dict)


def learner_of(runner: Runner) -> Learner:
    return runner.model.module if is_model_wrapper(runner.model) else runner.model


class Constrain(Hook):
    """Lets losses limit the head's weights after each optimiser step."""

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        if runner.optim_wrapper.should_update():
            learner = learner_of(runner)
            learner.objective.constrain(learner.recogniser.head)


class SeedEpoch(Hook):
    """Each epoch's dropout and colour jitter depend on no earlier epoch, so a resume is exact."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def before_train_epoch(self, runner: Runner) -> None:
        # MMEngine's own hook for this expects a batch sampler to wrap another sampler.
        runner.train_dataloader.batch_sampler.set_epoch(runner.epoch)
        entropy = np.random.SeedSequence([self.seed, runner.epoch, processes.rank()])
        torch.manual_seed(int(entropy.generate_state(1)[0]))


class Follow(Hook):
    """The progress bar, and each epoch's line in the history."""

    def __init__(self, record: TrainingHistory) -> None:
        self.record = record
        self.values: dict[str, list[float]] = defaultdict(list)
        self.figures: dict[str, list[float]] = defaultdict(list)

    def before_train(self, runner: Runner) -> None:
        self.bar = progress(
            None, "Training", total=runner.max_iters, initial=runner.iter, unit="step"
        )

    def after_train_iter(self, runner: Runner, *_: Any, outputs: Any, **__: Any) -> None:
        for name, value in outputs.items():
            self.values[name].append(value.item())
        for name, figure in learner_of(runner).objective.statistics().items():
            self.figures[name].append(figure)
        if not math.isfinite(loss := self.values["loss"][-1]):
            raise ConfigError(
                f"The loss became {loss} in epoch {runner.epoch + 1}; lower train.lr, or set "
                "train.clip_gradient."
            )
        best = f", best {self.record.best_score:.1%}" if self.record.best_score >= 0 else ""
        status = f"epoch {runner.epoch + 1}/{runner.max_epochs}, loss {loss:.3f}{best}"
        self.bar.set_postfix_str(status, refresh=False)
        self.bar.update()

    def after_train_epoch(self, runner: Runner) -> None:
        means = {name.removeprefix("loss_"): fmean(each) for name, each in self.values.items()}
        self.record.history.append(
            {
                "epoch": runner.epoch + 1,
                "loss": means.pop("loss"),
                "lr": runner.optim_wrapper.get_lr()["lr"][0],
                "terms": means,
                "statistics": {name: fmean(each) for name, each in self.figures.items()},
            }
        )
        self.values.clear()
        self.figures.clear()

    def after_train(self, runner: Runner) -> None:
        self.bar.close()


class ChooseEpoch(Hook):
    """Keeps the weights of the epoch that scores best on validation; of equals, the latest."""

    def __init__(
        self,
        record: TrainingHistory,
        settings: Training,
        validate: Callable[[], dict[str, float] | None],
    ) -> None:
        self.record = record
        self.settings = settings
        self.validate = validate

    def after_train_epoch(self, runner: Runner) -> None:
        learner, epoch = learner_of(runner), runner.epoch + 1
        if processes.count() > 1:
            # Each process has its own BatchNorm statistics; all must score and save the same model.
            for buffer in learner.buffers():
                dist.broadcast(buffer, 0)
        if epoch % self.settings.validate_every and epoch != runner.max_epochs:
            return
        score = self.record.best_score
        if (scores := self.validate()) is not None:
            self.record.history[-1]["validation"] = scores
            score = scores.get("map", scores.get(self.settings.select, score))
        if score >= self.record.best_score or self.settings.select == "last":
            self.record.best_epoch, self.record.best_score = epoch, score
            self.record.best_state = learner.learned()


class Checkpoint(Hook):
    """Saves after every epoch and resumes from the last one.

    MMEngine's own checkpoint pickles its log history, which `weights_only` loading refuses.
    """

    def __init__(self, record: TrainingHistory, path: Path) -> None:
        self.record = record
        self.path = path

    def before_run(self, runner: Runner) -> None:
        if not self.path.is_file():
            return
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:
            raise OutputError(f"{self.path} is damaged; start again with --overwrite.") from error
        learner_of(runner).restore(saved["learned"])
        runner.optim_wrapper.load_state_dict(saved["optimiser"])
        for scheduler, state in zip(runner.param_schedulers, saved["schedulers"], strict=True):
            scheduler.load_state_dict(state)
        vars(self.record).update(saved["record"])
        runner.train_loop._epoch = saved["epochs"]
        runner.train_loop._iter = saved["epochs"] * len(runner.train_dataloader)

    def after_train_epoch(self, runner: Runner) -> None:
        if processes.rank():
            return
        best_is_now = self.record.best_epoch == runner.epoch + 1
        content = {
            "epochs": runner.epoch + 1,
            # Shared tensors are written once.
            "learned": self.record.best_state if best_is_now else learner_of(runner).learned(),
            "optimiser": runner.optim_wrapper.state_dict(),
            "schedulers": [scheduler.state_dict() for scheduler in runner.param_schedulers],
            "record": vars(self.record),
        }
        with atomic_path(self.path) as scratch:
            try:
                torch.save(content, scratch)
            except RuntimeError as error:
                raise OSError("the disk may be full") from error
