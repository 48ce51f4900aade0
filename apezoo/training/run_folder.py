"""A training run's folder, which is never overwritten unasked."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from apezoo.config.recipe import MACHINE_SETTINGS, Recipe
from apezoo.config.validation import validate
from apezoo.errors import OutputError, some
from apezoo.files.yaml_files import read_yaml
from apezoo.storage import write_json, write_text
from apezoo.training.plan import Plan
from apezoo.zoo import sample_table


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = path / "model"
        self.metrics = path / "metrics.json"
        self.samples = path / sample_table.FILE
        self.history = path / "history.json"
        self.learning_curve = path / "learning-curve.json"
        self.recipe = path / "recipe.yaml"
        self.plots = path / "plots"
        self.checkpoint = path / "checkpoint.pt"
        self._identity = path / "run.json"

    @property
    def finished(self) -> bool:
        """The checkpoint is removed last, so its absence says that all else was written."""
        return self.metrics.exists() and self.model.exists() and not self.checkpoint.exists()

    def check(self, *, resume: bool, overwrite: bool) -> None:
        if resume and overwrite:
            raise OutputError("--resume and --overwrite contradict each other; give one.")
        if self.path.exists() and not self.path.is_dir():
            raise OutputError(f"{self.path} is a file; give a folder for the run.")
        if overwrite or (resume and self._identity.exists()):
            return
        if self.checkpoint.exists():
            raise OutputError(
                f"{self.path} holds an unfinished run; add --resume to continue it, or "
                "--overwrite to start again."
            )
        if self.model.exists() or self.metrics.exists():
            raise OutputError(
                f"{self.path} holds a finished run; choose another folder, or add --overwrite."
            )
        taken = [file.name for file in (self.recipe, self.history, self.samples) if file.exists()]
        if taken and not self._identity.exists():
            raise OutputError(
                f"{self.path} holds {some(taken)}, which would be replaced; choose another folder."
            )

    @property
    def released(self) -> bool:
        """Whether the run was begun by a version that did not record its split."""
        return self._identity.exists() and "split" not in self._record()

    def _record(self) -> dict[str, Any]:
        return json.loads(self._identity.read_bytes())

    def require_same(self, plan: Plan) -> None:
        if not (self.checkpoint.exists() or self.finished):
            return
        # Read as a recipe, so that options which it predates have their defaults.
        written = read_yaml(self.recipe, "recipe")
        recipes = [
            each.model_dump(mode="json", exclude={"train": MACHINE_SETTINGS})
            for each in (validate(Recipe, written, str(self.recipe)).resolved(), plan.recipe)
        ]
        identity = self._record().get("identity")
        if recipes[0] != recipes[1] or identity != plan.identity(written):
            raise OutputError(
                f"The run in {self.path} had another recipe or other data; resume it with the "
                "same ones, or choose another folder."
            )

    def begin(self, plan: Plan) -> None:
        """An earlier model stays until the new one replaces it."""
        self.checkpoint.unlink(missing_ok=True)
        if self.metrics.exists():
            # Those metrics stay in that model's config.json.
            self.metrics.unlink()
        # Not every kind of run writes these, so an earlier run's must not pass for its own.
        if self._identity.exists():
            plots = (self.plots / name for name in ("training.png", "learning-curve.png"))
            for file in (self.history, self.learning_curve, *plots):
                file.unlink(missing_ok=True)
        settings = plan.recipe.model_dump(mode="json")
        split = {name: video.split for name, video in sorted(plan.annotations.videos.items())}
        write_json(self._identity, {"identity": plan.identity(settings), "split": split})
        write_text(self.recipe, yaml.safe_dump(settings, sort_keys=False, allow_unicode=True))

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise OutputError(
                f"Another run is using {self.path}; wait, or choose another."
            ) from None
        except OSError as error:
            raise OutputError(
                f"Cannot write {self.path} ({error.strerror}); choose another."
            ) from None
        with lock:
            yield
