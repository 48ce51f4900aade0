"""`apezoo.load`."""

from pathlib import Path

from apezoo.config.loading import load_recipe
from apezoo.data.ethogram_files import load_ethogram
from apezoo.errors import ConfigError, WeightsError
from apezoo.model.compute import choose_compute
from apezoo.zoo.building import EthogramSource, assemble, describe, origin, start
from apezoo.zoo.folder import read_folder
from apezoo.zoo.model import Model


def load(
    source: str | Path,
    *,
    device: str | None = "auto",
    precision: str = "auto",
    pretrained: bool = True,
    ethogram: EthogramSource | None = None,
) -> Model:
    """A zoo name or a saved model's folder. `pretrained=False` gives the bare architecture."""
    compute = choose_compute(device, precision)
    if isinstance(source, Path) or Path(source).is_dir():
        if ethogram is not None:
            raise ConfigError("A trained model's classes are fixed; fine-tune it to change them.")
        model = Model(*read_folder(Path(source)))
    else:
        model = _from_recipe(source, pretrained, ethogram)
    model.recogniser.run_on(compute)
    return model


def _from_recipe(name: str, pretrained: bool, ethogram: EthogramSource | None) -> Model:
    recipe = load_recipe(name)
    if pretrained and not recipe.zero_shot:
        raise WeightsError(f"'{name}' has no trained weights yet; run `apezoo reproduce {name}`.")
    recipe = recipe.resolved()
    behaviours = load_ethogram(ethogram or recipe.ethogram)
    recogniser = assemble(recipe, behaviours).eval()
    provenance = origin(recipe)
    if pretrained:
        provenance = start(recogniser, recipe, behaviours).model_copy(
            update={"status": "zero-shot"}
        )
    on_crops = not recipe.sampling.spread
    return Model(recogniser, describe(recogniser, behaviours, provenance, on_crops=on_crops))
