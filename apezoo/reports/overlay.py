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
from apezoo.data.video import Decoder, VideoInfo, is_video, probe
from apezoo.errors import VideoError
from apezoo.inference.description import ModelDescription
from apezoo.inference.finding import OVERLAYS
from apezoo.inference.record import VideoResult
from apezoo.inference.results import Results, result_file
from apezoo.reports.wording import caveat, colour_of, evidence_for
from apezoo.storage import atomic_path

# Smaller footage is enlarged so that captions fit, and larger is shrunk to encode quickly.
LONG_SIDE = (640, 1280)
TICK = Fraction(1, 90_000)
DARK = "#1c1c1c"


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
    """Into the results' `overlays` folder, for each video in which something was scored."""
    overlays = Overlays([], [])
    for video in progress(results, "Drawing overlays", unit="video"):
        if not len(video.window_tracks):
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


def probe_unchanged(video: VideoResult) -> VideoInfo:
    info = probe(video.path)
    if (info.frames, info.width, info.height) != (video.frames, video.width, video.height):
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
    points, labels, bouts = max(max(size) // 64, 12), model.labels, video.bouts
    spans = np.array([track.frames[[0, -1]] for track in video.tracks]).reshape(-1, 2)
    for frame, pixels in Decoder(info, size).images(range(info.frames)):
        image = Image.fromarray(pixels)
        moment = info.times[frame] + 1e-4
        now = np.flatnonzero((bouts.seconds[:, 0] <= moment) & (moment < bouts.seconds[:, 1]))
        doing: dict[int, list[tuple[str, str]]] = {}
        for n in now:
            text = f"{labels[bouts.classes[n]].replace('_', ' ')} {bouts.scores[n]:.2f}"
            doing.setdefault(int(bouts.tracks[n]), []).append((text, colour_of(bouts.classes[n])))
        blocks = [((0.0, 0.0), doing.get(-1, []))]
        for place in np.flatnonzero((spans[:, 0] <= frame) & (frame <= spans[:, 1])):
            track = video.tracks[place]
            if track.frames[at := np.searchsorted(track.frames, frame)] != frame:
                continue
            box = (track.boxes[at] * scale).tolist()
            (text, colour), *others = doing.get(int(place), [("", DARK)])
            ImageDraw.Draw(image).rectangle(box, outline=colour, width=points // 6)
            blocks.append(((box[0], box[1]), [(f"#{track.id} {text}".strip(), colour), *others]))
            _stamp(image, (box[0], box[3]), [(evidence_for(track), DARK)], points * 4 // 5)
        for corner, lines in blocks:
            _stamp(image, corner, lines, points)
        clock = f"{info.times[frame]:.1f} s  {caveat(model)}".strip()
        _stamp(image, (0, size[1]), [(clock, DARK)], points * 4 // 5)
        yield image


def _stamp(
    image: Image.Image, corner: tuple[float, float], lines: list[tuple[str, str]], points: int
) -> None:
    """Captions stacked on a bottom left corner, and moved inside the picture if need be."""
    captions = [_caption(text, colour, points) for text, colour in lines if text]
    tall = sum(caption.height for caption in captions)
    top = max(min(round(corner[1]), image.height) - tall, 0)
    for caption in captions:
        image.paste(caption, (max(min(round(corner[0]), image.width - caption.width), 0), top))
        top += caption.height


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
