"""The few lines with which `apezoo predict` says what it found."""

from collections import Counter

from apezoo.errors import some
from apezoo.results.findings import Results
from apezoo.results.video_result import VideoResult

CLIPS_SHOWN = 8


def closing_lines(results: Results) -> list[str]:
    labels = results.labels
    statuses: Counter[str] = Counter()
    others: Counter[str] = Counter()
    studied: Counter[str] = Counter()
    overall: Counter[str] = Counter()
    clips: list[tuple[float, str]] = []
    doubtful = []
    for video in results:
        statuses[video.status] += 1
        name = video.species.name if video.species else "animals"
        if seconds := _seconds(video, labels):
            studied[name] += 1
            overall += seconds
            clips.append((seconds.total(), f"  {video.name}: {_shares(seconds)}"))
        elif video.status == "other_animals":
            others[name] += 1
        if not seconds and any(each.doubtful for each in video.track_species.values()):
            doubtful.append(video.name)
    lines = []
    if clips:
        kinds = some(name for name, _ in studied.most_common())
        lines.append(
            f"Found {kinds} in {len(clips):,} of {statuses.total():,} clips: {_shares(overall)}."
        )
        lines += [line for _, line in sorted(clips, key=lambda clip: -clip[0])[:CLIPS_SHOWN]]
        lines += [f"  and {len(clips) - CLIPS_SHOWN:,} more in videos.csv"] * (
            len(clips) > CLIPS_SHOWN
        )
    if others:
        kinds = some(f"{name} ({count:,})" for name, count in others.most_common())
        lines.append(f"Clips of other animals, which get no behaviours: {kinds}.")
    if doubtful:
        lines.append(f"Worth a look, as they may show the study animal: {some(doubtful)}.")
    return [
        *lines,
        ", ".join(f"{count:,} {status}" for status, count in statuses.most_common()) + ".",
    ]


def _seconds(video: VideoResult, labels: list[str]) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for label, (start, end) in zip(video.bouts.classes, video.bouts.seconds, strict=True):
        seconds[labels[label].replace("_", " ")] += end - start
    seconds["unsure"] += video.watched[video.unsure].sum()
    return +seconds


def _shares(seconds: Counter[str]) -> str:
    return some((f"{name} {time / seconds.total():.0%}" for name, time in seconds.most_common()), 4)
