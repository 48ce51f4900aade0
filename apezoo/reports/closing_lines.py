"""The few lines with which `apezoo predict` says what it found."""

from collections import Counter

from apezoo.errors import some
from apezoo.results.findings import Results
from apezoo.results.resolution import Answer

CLIPS_SHOWN = 8


def closing_lines(results: Results) -> list[str]:
    statuses: Counter[str] = Counter()
    others: Counter[str] = Counter()
    studied: Counter[str] = Counter()
    overall: Counter[str] = Counter()
    clips: list[tuple[float, str]] = []
    doubtful = []
    for answer in results.answers():
        video = answer.video
        statuses[answer.status] += 1
        name = answer.foremost.species if answer.foremost else "animals"
        if seconds := _seconds(answer):
            studied[name] += 1
            overall += seconds
            clips.append((seconds.total(), f"  {video.name}: {_shares(seconds)}"))
        elif answer.status == "other_animals":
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


def _seconds(answer: Answer) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for lane in answer.lanes:
        for span in lane.spans:
            names = ["unsure"] if span.state == "unsure" else span.labels
            seconds.update({name.replace("_", " "): answer.length(span) for name in names})
    return +seconds


def _shares(seconds: Counter[str]) -> str:
    shares = ((name, time / seconds.total()) for name, time in seconds.most_common())
    return some((f"{name} {share:.0%}" for name, share in shares if share >= 0.005), 5)
