import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import interpolate

from apezoo.extraction import Compute
from apezoo_plugins.densepose.charts import Chart
from apezoo_plugins.densepose.iuv import IuvExtractor
from support.densepose import frame

MAP = np.random.default_rng(0).integers(1, [25, 256, 256], (40, 50, 3)).astype(np.uint8)


class FromImage(IuvExtractor):
    def bodies(self, frame, boxes, compute):
        self.asked = boxes
        return [lambda y, x, b=box: frame.image[np.ix_(y + b[1], x + b[0])] for box in boxes]


@st.composite
def boxes(draw, beyond=0):
    x0, y0 = draw(st.integers(-beyond, 49)), draw(st.integers(-beyond, 39))
    return x0, y0, draw(st.integers(x0 + 1, 50 + beyond)), draw(st.integers(y0 + 1, 40 + beyond))


@given(st.lists(st.tuples(boxes(), boxes(beyond=9)), min_size=1, max_size=3), st.integers(1, 30))
def test_each_crop_shows_its_own_animal_by_nearest_neighbour(regions, size):
    regions.append(((0, 0, 50, 40), regions[0][1]))
    [crops] = FromImage().extract([frame(MAP, *regions)], size, Compute())
    expected = np.zeros((len(regions), size, size, 3), np.uint8)
    for n, row, column in np.ndindex(expected.shape[:3]):
        (left, top, right, bottom), (x0, y0, x1, y1) = regions[n]
        x = left + int((column + 0.5) * (right - left) / size)
        y = top + int((row + 0.5) * (bottom - top) / size)
        if x0 <= x < x1 and y0 <= y < y1:
            expected[n, row, column] = MAP[y, x]
    np.testing.assert_array_equal(crops, expected)


def test_a_box_is_computed_once_and_an_empty_one_never():
    extractor, animal, whole = FromImage(), (5, 5, 20, 20), (0, 0, 50, 40)
    regions = (whole, animal), ((2, 2, 30, 30), animal), (whole, (60, 0, 70, 9))
    [crops] = extractor.extract([frame(MAP, *regions)], 16, Compute())
    assert extractor.asked == [animal]
    assert extractor.tally(crops) == {"no body found": 1}


def test_resizing_invents_no_values():
    resized = IuvExtractor().resize(MAP, 64)
    assert resized.shape == (64, 64, 3)
    assert set(map(tuple, resized.reshape(-1, 3))) == set(map(tuple, MAP.reshape(-1, 3)))


def test_mirroring_swaps_sides_and_keeps_uv():
    clip = np.dstack([np.arange(25), np.arange(25) + 100, np.arange(25) + 200]).astype("u1")[None]
    mirrored = IuvExtractor().mirror(clip)
    swapped = [0, 1, 2, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17, 20, 19, 22, 21]
    assert mirrored[0, 0, ::-1, 0].tolist() == [*swapped, 24, 23]
    np.testing.assert_array_equal(mirrored[..., ::-1, 1:], clip[..., 1:])
    np.testing.assert_array_equal(IuvExtractor().mirror(mirrored), clip)


def test_preview_gives_each_part_a_colour_on_black():
    image = np.full((1, 25, 3), 128, np.uint8)
    image[..., 0] = np.arange(25)
    colours = IuvExtractor().preview(image)[0]
    assert colours[0].tolist() == [0, 0, 0]
    assert len(np.unique(colours, axis=0)) == 25


@pytest.mark.parametrize(("height", "width"), [(1, 1), (5, 37), (61, 16)])
def test_sampling_a_chart_equals_resizing_all_of_it(height, width):
    rng = torch.Generator().manual_seed(1)
    chart = Chart(*(torch.randn(n, 16, 16, generator=rng) for n in (2, 25, 25, 25)))
    coarse, fine, u, v = (interpolate(c[None], (height, width), mode="bilinear")[0] for c in chart)
    parts = (fine.argmax(0) * coarse.argmax(0))[None]
    uv = torch.cat([u.gather(0, parts), v.gather(0, parts)]).clamp(0, 1) * (parts > 0)
    rows, columns = np.arange(0, height, 2), np.arange(width)
    iuv = chart.iuv((3, 4, 3 + width, 4 + height), rows, columns)
    np.testing.assert_array_equal(iuv[..., 0], parts[0, ::2])
    np.testing.assert_allclose(iuv[..., 1:], 255 * uv.permute(1, 2, 0)[::2], atol=1.01)
