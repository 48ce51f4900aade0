"""Each epoch's figures, for TensorBoard and MMEngine's other back ends."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine import Config, visualization
from mmengine.hooks import Hook
from mmengine.runner import Runner

from apezoo.errors import ConfigError
from apezoo.training.hooks import TrainingHistory

_BACK_ENDS = {
    "tensorboard": visualization.TensorboardVisBackend,
    "wandb": visualization.WandbVisBackend,
    "mlflow": visualization.MLflowVisBackend,
    "clearml": visualization.ClearMLVisBackend,
    "neptune": visualization.NeptuneVisBackend,
    "dvclive": visualization.DVCLiveVisBackend,
    "aim": visualization.AimVisBackend,
    "local": visualization.LocalVisBackend,
}


class Curves(Hook):
    """Sends whatever of the history is new, so a resumed run gives its whole curves again."""

    def __init__(self, record: TrainingHistory, back_ends: list[Any]) -> None:
        self.record = record
        self.back_ends = back_ends
        self.sent = 0

    def after_train_epoch(self, runner: Runner) -> None:
        for line in self.record.history[self.sent :]:
            for back_end in self.back_ends:
                back_end.add_scalars(_scalars(line), line["epoch"])
        self.sent = len(self.record.history)

    before_train = after_train_epoch


@contextmanager
def opened(chosen: Mapping[Any, dict[str, Any] | None], folder: Path) -> Iterator[list[Any]]:
    for earlier in [*folder.glob("events.out.tfevents.*"), *folder.glob("scalars.json")]:
        earlier.unlink()
    back_ends: list[Any] = []
    try:
        back_ends += (_open(name, on, folder) for name, on in chosen.items() if on is not None)
        yield back_ends
    finally:
        for back_end in back_ends:
            back_end.close()


def _open(name: str, options: dict[str, Any], folder: Path) -> Any:
    try:
        back_end = _BACK_ENDS[name](str(folder), **options)
        back_end.experiment  # noqa: B018  Asking for it connects.
    except Exception as error:
        cure = f"run `pip install {name}`" if isinstance(error, ImportError) else "mend that"
        cause = str(error).partition("\n")[0][:200]
        raise ConfigError(
            f"The curves cannot go to {name} ({cause}); {cure}, or --set train.curves.{name}=null."
        ) from error
    # Some read this when they close. Their `add_config` would also upload the user's code.
    back_end.cfg = Config({"work_dir": str(folder)})
    return back_end


def _scalars(line: Mapping[str, Any]) -> dict[str, float]:
    groups = ("terms", "statistics", "validation")
    return {"train/loss": line["loss"], "train/lr": line["lr"]} | {
        f"{group}/{name}": value for group in groups for name, value in line.get(group, {}).items()
    }
