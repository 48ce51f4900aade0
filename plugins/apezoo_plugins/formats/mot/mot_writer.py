"""Tracks as MOT text files."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from apezoo import Results, Track, Writer
from apezoo.plugin_api import DataError, Export, VideoError, probe, some
from apezoo_plugins.formats.writer_helpers import animals, each_answer, file_stems


class MotWriter(Writer):
    """A file of boxes for each video, in folders as the videos are. MOT holds no behaviours."""

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        stems, renamed, written = file_stems(results.names), [], 0
        for answer in each_answer(results):
            if (video := answer.video).status == "failed":
                continue
            if len(video.window_tracks) and not video.track_names:
                export.left_out.append(video.name)
                continue
            numbers, tracks = _numbers(video.tracks), [track for track, _ in animals(answer)]
            stretch = _stretch(video.path) if tracks else (1, 1)
            renamed += [f"{t.id} as {numbers[t.id]}" for t in tracks if t.id != str(numbers[t.id])]
            rows = sorted(row for t in tracks for row in _rows(t, numbers[t.id], stretch))
            file = scratch / f"{stems[video.name]}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(line for *_, line in rows), encoding="ascii")
            written += 1
        if not written:
            raise DataError(
                f"{results.folder} holds no tracks, since its videos were scored as whole frames "
                "or failed; predict with boxes, or export another format."
            )
        if export.left_out:
            export.notes.append(
                f"Videos scored as whole frames have no tracks: {some(export.left_out, 3)}."
            )
        if renamed:
            export.notes.append(f"MOT needs numbers, so tracks are renamed: {some(renamed, 3)}.")


def _stretch(video: Path) -> tuple[float, float]:
    """MOT counts pixels as they are stored, which need not be square."""
    try:
        return probe(video).stretch
    except VideoError:
        return 1, 1


def _numbers(tracks: list[Track]) -> dict[str, int]:
    """A track keeps an id that is a number; the others take the lowest that are free."""
    own = {t.id: int(t.id) for t in tracks if re.fullmatch(r"0|[1-9][0-9]{0,8}", t.id)}
    free = (number for number in count(1) if str(number) not in own)
    return own | {track.id: next(free) for track in tracks if track.id not in own}


def _rows(
    track: Track, number: int, stretch: tuple[float, float]
) -> Iterator[tuple[int, int, str]]:
    sureness = 1 if track.confidence is None else track.confidence
    for frame, (left, top, right, bottom) in zip(
        track.frames.tolist(), (track.boxes / (stretch * 2)).tolist(), strict=True
    ):
        box = f"{left:.2f},{top:.2f},{right - left:.2f},{bottom - top:.2f}"
        yield frame, number, f"{frame + 1},{number},{box},{sureness:.4g},-1,-1,-1\n"
