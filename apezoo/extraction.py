"""The extractor interfaces: from footage to the pictures, or other arrays, that a stream sees."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import cv2
import numpy as np

from apezoo.errors import PluginError
from apezoo.storage import fingerprint

if TYPE_CHECKING:
    from apezoo.video.decoding import VideoInfo
    from apezoo.video.tracks import Track

# Left, top, right, bottom, in whole pixels of the upright frame; right and bottom are excluded.
Box = tuple[int, int, int, int]


class Region(NamedTuple):
    """What one window needs from a frame."""

    crop: Box
    """What the stream is shown. It lies inside the frame."""
    animal: Box
    """The animal's own box; the crop itself where there are no boxes."""


@dataclass(frozen=True)
class Frame:
    """One moment of a video, with every region that some window needs from it."""

    video: Path
    index: int
    image: np.ndarray
    """uint8 RGB, [H, W, 3]."""
    following: np.ndarray
    """The image about one step of the model's frame rate later; at a video's end, earlier."""
    steps: float
    """How many steps later `following` is: near 1, negative at the end, 0 for a lone frame."""
    regions: tuple[Region, ...]
    background: Callable[[], np.ndarray]
    """Call it for the video's median image, which is made on first use."""


class Span(NamedTuple):
    """One window of a video: when it is, and whom it follows."""

    start_s: float
    end_s: float
    frames: np.ndarray
    """Frame numbers, [T]; they repeat where the footage is slower or shorter than the window."""
    times: np.ndarray
    """The time of each of those frames, in seconds."""
    track: "Track | None"
    """The animal's whole track; None where the window shows the whole frame."""


@dataclass(frozen=True)
class Compute:
    """Where a network runs, and at what precision."""

    device: str = "cpu"
    precision: str = "fp32"
    automatic: bool = field(default=False, compare=False)
    """apezoo chose the precision, so an encoder whose answers it would change does without it."""


class BaseExtractor:
    """An extractor is picklable. Its public attributes are its settings, and form its cache key."""

    version: ClassVar[int] = 1
    """Raise it when the output changes, so that old caches are not used."""
    neural: ClassVar[bool] = False
    """It runs a network, so its output depends on the precision."""
    mirrorable: ClassVar[bool] = True
    """Its `mirror` is exact. Otherwise no stream of the model is mirrored in training."""

    def files(self, video: Path) -> Sequence[Path]:
        """Every other file that it reads for this video, so that a change renews the cache."""
        return []

    def tally(self, crops: np.ndarray) -> dict[str, int]:
        """How many of these outputs have each fault worth reporting, such as "no body found"."""
        return {}

    def arithmetic(self, compute: Compute) -> str:
        """A word for how `compute` changes the output's last digits, to keep caches apart."""
        return compute.precision if self.neural else "exact"

    @property
    def key(self) -> object:
        settings = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        key = [type(self).__module__, type(self).__qualname__, self.version, settings]
        # In a notebook, a cell is edited and run again with no thought of `version`.
        own = (vars(each).values() for each in type(self).__mro__ if each.__module__ == "__main__")
        return key + [
            _logic(m.__code__) for members in own for m in members if inspect.isfunction(m)
        ]

    def key_for(self, video: Path) -> object:
        """The cache key for one video: the settings, and the content of its `files`."""
        return [self.key, *(path.is_file() and fingerprint(path) for path in self.files(video))]


class Extractor(BaseExtractor):
    """Gives pictures of each frame, which are cropped to the animal.

    Implement `render` for a whole frame, or `extract` to work on the regions alone.
    """

    channels: ClassVar[int] = 3

    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        return frames, size, size, self.channels

    def render(self, frame: Frame) -> np.ndarray:
        """uint8 [H, W, channels], in register with the frame."""
        raise NotImplementedError(f"{type(self).__name__} implements neither render nor extract")

    def extract(self, frames: Sequence[Frame], size: int, compute: Compute) -> list[np.ndarray]:
        """For each frame, uint8 [regions, size, size, channels]."""
        return [self.cut(self._rendered(frame), frame.regions, size) for frame in frames]

    def _rendered(self, frame: Frame) -> np.ndarray:
        image = self.render(frame)
        if image.shape[:2] != frame.image.shape[:2]:
            raise PluginError(
                f"{type(self).__name__} rendered {image.shape[:2]} for a frame of "
                f"{frame.image.shape[:2]}, and that would be cropped to the animal; use a "
                "WindowExtractor for anything that is not a picture of the frame."
            )
        return image

    def cut(self, image: np.ndarray, regions: Sequence[Region], size: int) -> np.ndarray:
        crops = (region.crop for region in regions)
        return np.stack([self.resize(image[y0:y1, x0:x1], size) for x0, y0, x1, y1 in crops])

    def resize(self, image: np.ndarray, size: int) -> np.ndarray:
        """One image, [h, w, channels], to [size, size, channels]."""
        # Area averaging stops aliasing, but is slow, and needless below a factor of two.
        method = cv2.INTER_AREA if min(image.shape[:2]) >= 2 * size else cv2.INTER_LINEAR
        return cv2.resize(image, (size, size), interpolation=method).reshape(size, size, -1)

    def mirror(self, clip: np.ndarray) -> np.ndarray:
        """What `extract` would give for mirrored footage, from uint8 [..., H, W, channels]."""
        return np.ascontiguousarray(clip[..., ::-1, :])

    def preview(self, image: np.ndarray) -> np.ndarray:
        """One extracted image as RGB, for people to look at."""
        return image if self.channels == 3 else np.repeat(image[..., :1], 3, axis=-1)


class WindowExtractor(BaseExtractor, ABC):
    """Gives any array for each window, such as its sound. Nothing is cropped, zoomed or resized."""

    @abstractmethod
    def shape(self, frames: int, size: int) -> tuple[int, ...]:
        """Of one window's array, given the recipe's frames and crop size."""

    @abstractmethod
    def extract(
        self, video: "VideoInfo", spans: Sequence[Span], size: int, compute: Compute
    ) -> Iterable[np.ndarray]:
        """A finite array for each span, which is kept as float32.

        It is called once for a video, with the spans in the order of their last frames.
        """

    def mirror(self, clip: np.ndarray) -> np.ndarray:
        """What `extract` would give for mirrored footage, from [..., *shape]."""
        return clip


AnyExtractor = Extractor | WindowExtractor


def _logic(code: CodeType) -> object:
    """What a function does, without the cell or line that it was written in."""
    constants = [_logic(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return [code.co_code.hex(), code.co_names, constants]
