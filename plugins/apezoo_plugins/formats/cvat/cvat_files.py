"""The tracks in a file of CVAT's XML for video."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from apezoo import Track
from apezoo.plugin_api import MAX_FRAMES, DataError, VideoInfo, read_xml, video_named_by

Box = tuple[float, float, float, float]


@dataclass
class Drawn:
    """One track, as the frames on which it has a shape."""

    id: str
    label: str
    frames: list[int] = field(default_factory=list)
    lasts: list[int] = field(default_factory=list)
    """The last frame for which each shape stands: CVAT fills in the frames up to the next."""
    boxes: list[Box] = field(default_factory=list)
    """Empty for a track of points or other shapes."""
    attributes: list[dict[str, str]] = field(default_factory=list)

    def track(self) -> Track:
        sparse = Track(self.id, np.array(self.frames), np.array(self.boxes), self.label)
        spans = zip(self.frames, self.lasts, strict=True)
        frames = np.concatenate([np.arange(first, last + 1) for first, last in spans])
        return replace(sparse, frames=frames, boxes=sparse.boxes_at(frames))


@dataclass
class Task:
    video: str
    size: tuple[float, float] | None
    tracks: list[Drawn]

    def tracks_in(self, info: VideoInfo | None) -> list[Track]:
        """Boxes are drawn on stored pixels, which need not be square, or on a smaller copy."""
        scale = info.stretch if info else (1, 1)
        if info and self.size:
            across, down = info.width / self.size[0], info.height / self.size[1]
            scale = (across, down) if math.isclose(across, down, rel_tol=0.02) else scale
        tracks = (each.track() for each in self.tracks if each.boxes)
        return [replace(track, boxes=track.boxes * (scale * 2)) for track in tracks]


def is_cvat(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".xml" and read_xml(path).tag == "annotations"


def read_task(path: Path, name: str) -> Task:
    """`name` is the file's own without its ending, and stands in if it names no video."""
    root = read_xml(path)
    if root.find("image") is not None:
        raise DataError(f"{path.name} is in CVAT's format for images; export it as CVAT for video.")
    if len(root.findall("meta//task")) > 1:
        raise DataError(f"{path.name} holds several videos; export each of CVAT's tasks alone.")
    own = name.removesuffix("annotations").rstrip("/") or path.parent.name
    video = (root.findtext("meta//source") or "").strip() or video_named_by(own)
    try:
        size = root.find("meta//original_size")
        sides = (
            None if size is None else [float(size.findtext(k) or 0) for k in ("width", "height")]
        )
        tracks = [_drawn(element) for element in root.findall("track")]
    except (KeyError, ValueError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(
            f"{path.name} is not as CVAT writes it ({reason}); export it again."
        ) from None
    if len({track.id for track in tracks}) < len(tracks):
        raise DataError(f"{path.name} has two tracks with one id; export it again.")
    if sum(t.lasts[-1] - t.frames[0] for t in tracks if t.frames) > 2 * MAX_FRAMES:
        raise DataError(f"{path.name} has over {2 * MAX_FRAMES:,} boxes; divide its video.")
    given = (sides[0], sides[1]) if sides and min(sides) > 0 else None
    return Task(video, given, [track for track in tracks if track.frames])


def _drawn(element: Element) -> Drawn:
    drawn = Drawn(element.attrib["id"], element.get("label", "").strip())
    shapes = {int(shape.attrib["frame"]): shape for shape in element if shape.tag != "attribute"}
    if len(shapes) < len(element) - len(element.findall("attribute")):
        raise ValueError(f"track {drawn.id} has two shapes on one frame")
    frames, values = sorted(shapes), _attributes(element)
    if frames and not 0 <= frames[0] <= frames[-1] < MAX_FRAMES:
        raise ValueError(f"track {drawn.id} has a frame that no video has")
    # A track that lists the frames between its key frames is absent wherever it skips some.
    dense = any(shape.get("keyframe") == "0" for shape in shapes.values())
    reach = int(np.diff(frames).min(initial=MAX_FRAMES)) if dense else MAX_FRAMES
    for frame, following in zip(frames, [*frames[1:], None], strict=False):
        if (shape := shapes[frame]).get("outside", "0").lower() not in ("1", "true"):
            values = values | _attributes(shape)
            drawn.frames.append(frame)
            drawn.lasts.append(min(following, frame + reach) - 1 if following else frame)
            drawn.attributes.append(values)
            drawn.boxes += [_box(shape)] if shape.tag == "box" else []
    if drawn.boxes and len(drawn.boxes) < len(drawn.frames):
        raise ValueError(f"track {drawn.id} mixes boxes with other shapes")
    return drawn


def _attributes(element: Element) -> dict[str, str]:
    return {a.attrib["name"]: (a.text or "").strip() for a in element.findall("attribute")}


def _box(shape: Element) -> Box:
    """The upright box around it, as it may be turned about its centre."""
    left, top, right, bottom = (float(shape.attrib[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
    turn = math.radians(float(shape.get("rotation", 0)))
    if not (math.isfinite(left + top + right + bottom + turn) and left <= right and top <= bottom):
        raise ValueError(f"the box on frame {shape.get('frame')} has no area")
    x, y, cos, sin = (
        (left + right) / 2,
        (top + bottom) / 2,
        abs(math.cos(turn)),
        abs(math.sin(turn)),
    )
    across, down = cos * (x - left) + sin * (y - top), sin * (x - left) + cos * (y - top)
    return x - across, y - down, x + across, y + down
