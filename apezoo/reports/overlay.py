"""Video with the boxes and behaviours drawn on, in a form that browsers play."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from apezoo.console import progress, say
from apezoo.errors import VideoError
from apezoo.reports.wording import caveat, colour_of
from apezoo.results.findings import Results, result_file
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import VideoResult
from apezoo.storage import atomic_path
from apezoo.video.decoding import Decoder, VideoInfo, is_video, probe
from apezoo.video.tracks import NOTHING
from apezoo.video.video_files import OVERLAYS

# Smaller footage is enlarged so that captions fit, and larger is shrunk to encode quickly.
LONG_SIDE = (960, 1280)
TICK = Fraction(1, 90_000)
DARK, GREY = "#1c1c1c", "#b4b4b4"
# A caption moves up to this many lines from its box, so as not to hide an animal.
FURTHEST = 4

Place = tuple[int, int, int, int]


class Overlays(NamedTuple):
    files: list[Path]
    """Every overlay that is now up to date."""
    faults: list[str]
    """Why the others could not be drawn."""


def overlay_file(results: Results, name: str) -> Path:
    # `a.avi` and its converted copy `a.avi.mp4` must not share a file.
    keeps_name = name.endswith(".mp4") and not is_video(Path(name.removesuffix(".mp4")))
    return results.folder / OVERLAYS / (name if keeps_name else f"{name}.mp4")


def has_overlay(results: Results, name: str) -> bool:
    """Whether one has been drawn since the video's result was last written."""
    file, result = overlay_file(results, name), result_file(results.folder, name)
    return file.is_file() and file.stat().st_mtime_ns >= result.stat().st_mtime_ns


def write_overlays(results: Results) -> Overlays:
    """Into the results' `overlays` folder, for each video in which an animal was found."""
    overlays = Overlays([], [])
    for video in progress(results, "Drawing overlays", unit="video"):
        if not (len(video.window_tracks) or video.species):
            continue
        file = overlay_file(results, video.name)
        try:
            if not has_overlay(results, video.name):
                write_overlay(video, results.model, file)
            overlays.files.append(file)
        except VideoError as error:
            overlays.faults.append(f"{video.name} has no overlay: {error}")
            say(overlays.faults[-1])
    return overlays


def is_replaced(video: VideoResult) -> bool:
    """Whether another file has taken its name, as when the next card is mounted in its place."""
    return video.path.is_file() and video.origin.size not in (0, video.path.stat().st_size)


def probe_unchanged(video: VideoResult) -> VideoInfo:
    info = probe(video.path)
    shape = video.frames, video.width, video.height
    if is_replaced(video) or (info.frames, info.width, info.height) != shape:
        raise VideoError(f"{video.path.name} has changed; run `apezoo predict` again.")
    return info


def write_overlay(video: VideoResult, model: ModelDescription, file: Path) -> None:
    info = probe_unchanged(video)
    scale = np.clip(max(info.width, info.height), *LONG_SIDE) / max(info.width, info.height)
    # H.264's usual pixel format needs even sides.
    width, height = (max(2 * round(side * scale / 2), 2) for side in (info.width, info.height))
    ticks = np.rint(np.append(info.times, info.duration) / float(TICK)).astype(int).tolist()
    lasts = dict(zip(ticks, np.diff(ticks).tolist(), strict=False))
    with (
        atomic_path(file) as scratch,
        av.open(str(scratch.absolute()), "w", "mp4", {"movflags": "+faststart"}) as container,
    ):
        rate = Fraction(info.frame_rate).limit_denominator(1001)
        # Without reordered frames, each packet's duration is its frame's.
        options = {"preset": "veryfast", "crf": "24", "bf": "0", "g": str(max(round(2 * rate), 1))}
        stream = container.add_stream("libx264", rate, options, time_base=TICK)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = lasts[packet.pts or 0]
                container.mux(packet)

        for tick, image in zip(ticks, _drawn(video, model, info, (width, height)), strict=False):
            frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
            frame.pts, frame.time_base = tick, TICK
            encode(frame)
        encode(None)


def _drawn(
    video: VideoResult, model: ModelDescription, info: VideoInfo, size: tuple[int, int]
) -> Iterator[Image.Image]:
    scale = np.tile(np.divide(size, (info.width, info.height)), 2)
    points, labels, bouts = max(max(size) // 72, 12), model.labels, video.bouts
    spans = np.array([track.frames[[0, -1]] for track in video.tracks]).reshape(-1, 2)
    named = video.species.name if video.species else ""
    for frame, pixels in Decoder(info, size).images(range(info.frames)):
        image = Image.fromarray(pixels)
        moment = info.times[frame] + 1e-4
        now = np.flatnonzero((bouts.seconds[:, 0] <= moment) & (moment < bouts.seconds[:, 1]))
        doing: dict[int, list[tuple[str, str]]] = {}
        for n in now:
            text = labels[bouts.classes[n]].replace("_", " ")
            doing.setdefault(int(bouts.tracks[n]), []).append((text, colour_of(bouts.classes[n])))
        shown = []
        for place in np.flatnonzero((spans[:, 0] <= frame) & (frame <= spans[:, 1])):
            track = video.tracks[place]
            at, species = np.searchsorted(track.frames, frame), track.species
            if track.frames[at] == frame and not (species and species.name == NOTHING):
                other = species.name if species and not species.study else "unsure"
                (text, colour), *more = doing.get(int(place), [(other, GREY)])
                box = np.rint(track.boxes[at] * scale).astype(int).tolist()
                ImageDraw.Draw(image).rectangle(box, outline=colour, width=points // 4)
                shown.append((tuple(box), [(f"{track.id} {text}", colour), *more]))
        taken: list[Place] = []
        clock = "  ".join(filter(None, [f"{info.times[frame]:.1f} s", named, caveat(model)]))
        _stamp(image, _caption(clock, DARK, points), (0, size[1]), taken, [])
        for text, colour in doing.get(-1, []):
            _stamp(image, _caption(text, colour, points), (0, 0), taken, [])
        for box, lines in shown:
            for text, colour in lines:
                _stamp(
                    image,
                    _caption(text, colour, points),
                    box[:2],
                    taken,
                    [each for each, _ in shown],
                )
        yield image


def _stamp(
    image: Image.Image,
    caption: Image.Image,
    corner: tuple[int, int],
    taken: list[Place],
    animals: list[Place],
) -> None:
    """Just above a corner, or as near as leaves other captions, and then the animals, uncovered."""
    left = max(min(corner[0], image.width - caption.width), 0)
    lowest = max(image.height - caption.height, 0)
    wanted = min(max(corner[1] - caption.height, 0), lowest)

    def hides(y: int, places: list[Place]) -> bool:
        across = (each for each in places if each[0] < left + caption.width and left < each[2])
        return any(top < y + caption.height and y < bottom for _, top, _, bottom in across)

    edges = (y for _, top, _, bottom in (*taken, *animals) for y in (top - caption.height, bottom))
    top = min(
        (y for y in (wanted, *edges) if 0 <= y <= lowest),
        key=lambda y: (
            hides(y, taken),
            abs(y - wanted) + FURTHEST * caption.height * hides(y, animals),
        ),
    )
    image.paste(caption, (left, top))
    taken.append((left, top, left + caption.width, top + caption.height))


@lru_cache(256)
def _caption(text: str, colour: str, points: int) -> Image.Image:
    text, font = " ".join(text.split())[:80], _font(points)
    caption = Image.new("RGB", (round(font.getlength(text)) + 6, round(1.3 * points)), colour)
    ink = "black" if ImageColor.getcolor(colour, "L") > 140 else "white"  # type: ignore[operator]
    ImageDraw.Draw(caption).text((3, caption.height / 2), text, ink, font, anchor="lm")
    return caption


@cache
def _font(points: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font has no accents.
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), points)
