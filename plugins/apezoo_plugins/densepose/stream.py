"""The stream, and its choice of where IUV maps come from."""

from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor

from apezoo import Extractor
from apezoo.config.options import LocalFile
from apezoo.interfaces import EncoderFactory, Stream
from apezoo.plugin_api import ConfigError
from apezoo_plugins.densepose.builtin import BuiltinExtractor
from apezoo_plugins.densepose.detectron2_charts import Detectron2Extractor
from apezoo_plugins.densepose.detectron2_models import ConfigFiles
from apezoo_plugins.densepose.iuv import PARTS
from apezoo_plugins.densepose.network import SHORT_EDGE
from apezoo_plugins.densepose.sidecars import SidecarExtractor
from apezoo_plugins.densepose.weights import PUBLISHED, Weights

OPTIONS_OF = {
    "builtin": ("checkpoint", "random_weights", "short_edge"),
    "files": (),
    "detectron2": ("checkpoint", "random_weights", "config"),
}


class DensePoseStream(Stream):
    """Body parts and surface coordinates (IUV) from DensePose-chimp."""

    def __init__(
        self,
        encoder: EncoderFactory,
        *,
        source: Literal["builtin", "files", "detectron2"] = "builtin",
        checkpoint: LocalFile | None = None,
        config: ConfigFiles | None = None,
        short_edge: Annotated[int, Field(ge=64, le=1600)] = SHORT_EDGE,
        random_weights: bool = False,
        seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    ) -> None:
        super().__init__(encoder)
        given = {
            "checkpoint": checkpoint,
            "config": config,
            "short_edge": short_edge != SHORT_EDGE,
            "random_weights": random_weights,
        }
        for option, is_set in given.items():
            if is_set and option not in OPTIONS_OF[source]:
                raise ConfigError(
                    f"The densepose stream does not use `{option}` with `source: {source}`; "
                    "remove the option, or change the source."
                )
        if checkpoint and random_weights:
            raise ConfigError(
                "The densepose stream has both `checkpoint` and `random_weights`; remove one."
            )
        weights: Weights = seed if random_weights else checkpoint or PUBLISHED
        named = "DensePose-chimp" if weights == PUBLISHED else "a local DensePose checkpoint"
        self._sources = [] if source == "files" or random_weights else [named]
        self._extractor: Extractor
        if source == "builtin":
            self._extractor = BuiltinExtractor(weights, short_edge)
        elif source == "files":
            self._extractor = SidecarExtractor()
        elif config and weights != PUBLISHED:
            self._extractor = Detectron2Extractor(config, weights)
        else:
            raise ConfigError(
                "With `source: detectron2` the densepose stream needs a `config` and a "
                "`checkpoint`; give the path of each."
            )

    @property
    def sources(self) -> list[str]:
        return self._sources

    def extractor(self) -> Extractor:
        return self._extractor

    def normalise(self, clip: Tensor) -> Tensor:
        """I, U and V each span 0 to 1, and are then scaled as the encoder's colours were."""
        clip = clip.float()
        unit = clip / clip.new_tensor([PARTS, 255, 255])
        return (unit - clip.new_tensor(self.encoder.mean)) / clip.new_tensor(self.encoder.std)
