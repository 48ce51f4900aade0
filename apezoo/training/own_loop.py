"""`apezoo.dataset`: a recipe's windows, for a training loop of one's own."""

from typing import Any

import torch

from apezoo.config.recipe_files import Overrides, RecipeSource
from apezoo.errors import ConfigError, did_you_mean
from apezoo.labels.annotations import SPLITS, Split
from apezoo.labels.label_files import DataSource
from apezoo.model.compute import choose_compute
from apezoo.model.recogniser import Recogniser
from apezoo.samples.window_dataset import Draw, WindowDataset
from apezoo.training.plan import plan, prepare, recipe_for
from apezoo.zoo.build import EthogramSource


class Dataset(torch.utils.data.Dataset):
    """Each item holds `inputs`, by stream, and `target`, which is 0 or 1 for each of `labels`."""

    def __init__(self, windows: WindowDataset, model: Recogniser, augmented: bool) -> None:
        self.windows = windows
        self.augmented = augmented
        self.labels = list(model.labels.names)
        self.targets = torch.from_numpy(windows.targets)
        self.model = model

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        # From torch's generator, which a DataLoader seeds afresh in each worker.
        return self.windows[Draw(index, int(torch.randint(2**62, ()))) if self.augmented else index]

    def __getstate__(self) -> dict[str, Any]:
        """A loader's workers need no model."""
        return {name: value for name, value in vars(self).items() if name != "model"}


def dataset(
    recipe: RecipeSource,
    data: DataSource,
    split: Split = "train",
    *,
    overrides: Overrides = (),
    ethogram: EthogramSource | None = None,
    **reading: Any,
) -> Dataset:
    """A torch Dataset of the windows that `train` would use; the training split's are augmented.

    Its `model` is the recipe's network, with the data's classes and its starting weights.
    """
    if split not in SPLITS:
        raise ConfigError(f"There is no split '{split}'; {did_you_mean(str(split), SPLITS)}")
    settings = recipe_for(recipe, overrides)
    compute = choose_compute(settings.train.device, settings.train.precision)
    with torch.random.fork_rng(devices=[]):
        prepared = prepare(plan(settings, data, ethogram, reading), compute)
    return Dataset(prepared.windows[split], prepared.recogniser, split == "train")
