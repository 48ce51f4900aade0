"""From a recipe's training settings to MMEngine's Runner, which is handed finished objects."""

import tempfile
import uuid
import warnings
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from mmengine.logging import MMLogger
from mmengine.model import MMDistributedDataParallel
from mmengine.optim import AmpOptimWrapper, CosineAnnealingLR, LinearLR, OptimWrapper
from mmengine.runner import Runner

from apezoo.config.recipe import Training
from apezoo.errors import ConfigError
from apezoo.evaluation.answers import fill_gallery, score
from apezoo.evaluation.metrics import measure
from apezoo.model import processes
from apezoo.model.compute import is_out_of_memory
from apezoo.training import curves
from apezoo.training.hooks import (
    Checkpoint,
    ChooseEpoch,
    Constrain,
    Follow,
    SeedEpoch,
    TrainingHistory,
)
from apezoo.training.learner import Learner
from apezoo.training.plan import Prepared
from apezoo.training.training_batches import training_loader


@cache
def _quiet_logger() -> MMLogger:
    return MMLogger.get_instance("apezoo", log_level="ERROR")


class QuietRunner(Runner):
    """The Runner, less its side effects on the user's process and folders."""

    def setup_env(self, env_cfg: dict[str, Any]) -> None:
        # Stock: forces the fork start method, and turns OpenCV's threads off.
        self._rank, self._world_size = processes.rank(), processes.count()
        self._timestamp = uuid.uuid4().hex

    def build_logger(self, *_: Any, **__: Any) -> MMLogger:
        return _quiet_logger()

    def build_visualizer(self, *_: Any) -> None:
        """Plots are drawn after training."""

    def wrap_model(self, model_wrapper_cfg: Any, model: Learner) -> Any:
        # Stock: moves the model to a GPU even when the CPU was asked for.
        if processes.count() == 1:
            return model
        return MMDistributedDataParallel(
            module=model, device_ids=None, broadcast_buffers=False, find_unused_parameters=True
        )

    def _log_env(self, env_cfg: dict[str, Any]) -> None:
        """Stock: runs the compiler to log its version."""

    def dump_config(self) -> None:
        """The run keeps its recipe instead."""


def fit(prepared: Prepared, settings: Training, checkpoint: Path) -> TrainingHistory:
    """Train, from `checkpoint` if it exists, and leave the best epoch's weights in the model."""
    compute = prepared.recogniser.compute
    learner = Learner(prepared.recogniser, prepared.objective).to(compute.device)
    loader = training_loader(prepared.windows["train"], settings, compute)
    optimiser = _optimiser(learner, settings, compute.precision)
    record = TrainingHistory()
    hooks = [
        SeedEpoch(settings.seed),
        Constrain(),
        Follow(record),
        ChooseEpoch(record, settings, partial(_validate, prepared)),
        Checkpoint(record, checkpoint),
    ]
    sending: Any = nullcontext([])
    if processes.rank() == 0:
        sending = curves.opened(settings.curves, checkpoint.with_name("curves"))
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(), sending as back_ends:
        hooks.append(curves.Curves(record, back_ends))
        # With train.accumulate, the schedule rightly moves on before the first optimiser step.
        warnings.filterwarnings("ignore", "Detected call of `scheduler.step")
        # Its successor is missing from torch before 2.13.
        warnings.filterwarnings("ignore", "`broadcast_buffers` is deprecated")
        runner = QuietRunner(
            model=learner,
            work_dir=scratch,
            train_dataloader=loader,
            train_cfg={"by_epoch": True, "max_epochs": settings.epochs},
            optim_wrapper=optimiser,
            param_scheduler=_schedule(optimiser, settings, len(loader)),
            default_hooks=dict.fromkeys(
                ["runtime_info", "timer", "sampler_seed", "logger", "checkpoint"]
            ),
            randomness={"seed": settings.seed},
            default_scope=None,
        )
        for hook in hooks:
            # After the schedulers have stepped, so that a checkpoint holds their next state.
            runner.register_hook(hook, "VERY_LOW")
        try:
            runner.train()
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise ConfigError(
                f"A batch does not fit in memory; --set train.accumulate={2 * settings.accumulate}."
            ) from error
    learner.restore(record.best_state)
    learner.eval()
    return record


def _validate(prepared: Prepared) -> dict[str, float] | None:
    training, validation = prepared.windows["train"], prepared.windows["validation"]
    fill_gallery(prepared.recogniser, training)
    if not len(validation):
        return None
    shares = training.targets.mean(0).tolist()
    metrics = measure(score(prepared.recogniser, validation), train_shares=shares, intervals=False)
    scores = {key: metrics.get(key) for key in ("top1", "class_average", "map")}
    return {key: value for key, value in scores.items() if value is not None}


def _optimiser(learner: Learner, settings: Training, precision: str) -> OptimWrapper:
    parameters = [parameter for parameter in learner.parameters() if parameter.requires_grad]
    if not parameters:
        raise ConfigError("This model has nothing to train; unfreeze a stream or change the head.")
    common: dict[str, Any] = {"lr": settings.lr, "weight_decay": settings.weight_decay}
    optimiser = (
        torch.optim.SGD(parameters, momentum=settings.momentum, **common)
        if settings.optimiser == "sgd"
        else torch.optim.AdamW(parameters, fused=True, **common)
    )
    clipping = {"max_norm": settings.clip_gradient} if settings.clip_gradient else None
    options = {"accumulative_counts": settings.accumulate, "clip_grad": clipping}
    if precision == "fp16":
        # Only its loss scaling is wanted: the recogniser itself decides what runs in fp16.
        return AmpOptimWrapper(optimizer=optimiser, dtype="float32", **options)
    return OptimWrapper(optimiser, **options)


def _schedule(optimiser: OptimWrapper, settings: Training, steps: int) -> list[Any]:
    total = settings.epochs * steps
    warmup = min(round(settings.warmup_epochs * steps), total)
    phases = []
    if warmup > 1:
        phases.append(LinearLR(optimiser, start_factor=0.1, end=warmup, by_epoch=False))
    if settings.schedule == "cosine" and total > warmup:
        phases.append(CosineAnnealingLR(optimiser, begin=warmup, end=total, by_epoch=False))
    return phases
