"""Labels against their video's clock: frames as seconds, and times that the video does not have."""

from collections.abc import Callable, Iterable

from apezoo.errors import VideoError, some
from apezoo.ethogram import NONE_OF_THESE
from apezoo.labels.annotations import Item, Problem, Video
from apezoo.video.decoding import VideoInfo, probe

# People round the end of a clip up to the next second, or more in a long one.
END_TOLERANCE_S = 1.0
FAR_SHARE = 0.1


def frame_clock(video: Video) -> Callable[[float], float]:
    """From a frame's number to its time. A video that cannot be opened is reported later."""
    try:
        info = probe(video.path) if video.path else None
    except VideoError:
        info = None
    if info is None:
        return lambda frame: frame / 25

    def seconds(frame: float) -> float:
        known = min(int(frame), info.frames - 1)
        return round(float(info.times[known]) + (frame - known) / info.frame_rate, 6)

    return seconds


def is_gap(item: Item) -> bool:
    """Whether this is watched time in which nothing was coded."""
    return item.seconds is not None and item.behaviours in ((), (NONE_OF_THESE,))


def is_on_screen(item: Item, info: VideoInfo) -> bool:
    """False for a gap that lies before the first picture or after the last."""
    start, end = item.seconds or (0, 0)
    return (
        not is_gap(item) or min(end, info.duration) - max(start, info.start) > 1 / info.frame_rate
    )


def past_the_end(items: Iterable[Item], info: VideoInfo) -> list[Problem]:
    """Labels far past the end are of another video, or in another unit, so they are fatal."""
    beyond, overrunning, latest = list[str](), list[str](), 0.0
    for item in items:
        first, last = item.frames or (0, 0)
        start, end = item.seconds or (first / info.frame_rate, (last + 1) / info.frame_rate)
        lies = start > info.duration + END_TOLERANCE_S or end > start >= info.duration
        if (lies or end > info.duration + END_TOLERANCE_S) and not is_gap(item):
            label = f"{' + '.join(item.behaviours) or 'no behaviour'} at {start:g} to {end:g} s"
            (beyond if lies else overrunning).append(label)
            latest, name = max(latest, end), item.video
    # The labels of a file that breaks off rightly run on past its end.
    far = not info.damage and latest > (1 + FAR_SHARE) * info.duration
    return [
        Problem(
            f"{name} lasts {info.duration:.1f} s, and labels {verb} past its end "
            f"({some(labels, 3)}); {_cure(latest, info)}.",
            fatal,
        )
        for labels, verb, fatal in ((beyond, "lie", True), (overrunning, "run", far))
        if labels
    ]


def _cure(latest: float, info: VideoInfo) -> str:
    room = info.duration + END_TOLERANCE_S
    if latest % 60 == 0 and 4 * room < latest <= 60 * room:
        return (
            "a spreadsheet takes a typed 0:12 for 12 minutes, so if these are minutes and "
            "seconds, add --time-unit mm:ss"
        )
    if latest > 4 * room:
        return "if the times are not seconds, add --time-unit ms or frames, or else mend them"
    return "mend the times, or check that this is the right video"
