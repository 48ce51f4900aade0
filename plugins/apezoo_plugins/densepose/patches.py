"""Pieces of feature maps, so that layers run only where they can affect a box."""

from typing import NamedTuple

from torch import Tensor


class Area(NamedTuple):
    """Cells of a feature map; right and bottom are excluded."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def cells(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def coarser(self, factor: int, margin: int) -> "Area":
        """What covers it on a map with cells `factor` times as wide, and `margin` cells more."""
        left, top = (edge // factor - margin for edge in self[:2])
        right, bottom = (-(-edge // factor) + margin for edge in self[2:])
        return Area(left, top, right, bottom)


class Patch(NamedTuple):
    values: Tensor
    """[1, channels, height, width]"""
    left: int
    top: int

    @property
    def area(self) -> Area:
        height, width = self.values.shape[-2:]
        return Area(self.left, self.top, self.left + width, self.top + height)

    def cut(self, area: Area) -> "Patch":
        """The part that lies in `area`."""
        left, top = max(area.left, self.left), max(area.top, self.top)
        rows = slice(top - self.top, area.bottom - self.top)
        columns = slice(left - self.left, area.right - self.left)
        return Patch(self.values[..., rows, columns], left, top)

    def holding(self, values: Tensor) -> "Patch":
        """The same piece of the frame after a layer, which may have changed its resolution."""
        before, after = self.values.shape[-1], values.shape[-1]
        return Patch(values, self.left * after // before, self.top * after // before)


def union(areas: list[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return Area(min(lefts), min(tops), max(rights), max(bottoms))
