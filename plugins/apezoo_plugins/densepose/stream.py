"""The stream, and its choice of where IUV maps come from."""

from typing import Literal

from torch import Tensor

from apezoo.extraction import Extractor
from apezoo.interfaces import EncoderFactory, Stream
from apezoo_plugins.densepose.iuv import PARTS
from apezoo_plugins.densepose.sidecars import SidecarExtractor


class DensePoseStream(Stream):
    """Body parts and surface coordinates (IUV) from DensePose-chimp."""

    def __init__(self, encoder: EncoderFactory, *, source: Literal["files"] = "files") -> None:
        super().__init__(encoder)

    def extractor(self) -> Extractor:
        return SidecarExtractor()

    def normalise(self, clip: Tensor) -> Tensor:
        """I, U and V each span 0 to 1, and are then scaled as the encoder's colours were."""
        clip = clip.float()
        unit = clip / clip.new_tensor([PARTS, 255, 255])
        return (unit - clip.new_tensor(self.encoder.mean)) / clip.new_tensor(self.encoder.std)
