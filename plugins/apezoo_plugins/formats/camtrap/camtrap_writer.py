"""Results as observations in a copy of the user's Camtrap DP package."""

import math
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from apezoo import Results, Writer
from apezoo.plugin_api import (
    Answer,
    ConfigError,
    DataError,
    Export,
    as_text,
    digest,
    scientific_name,
    some,
)
from apezoo_plugins.formats.camtrap.media import MEDIA_COLUMNS, Medium, match_media
from apezoo_plugins.formats.camtrap.package import Package
from apezoo_plugins.formats.writer_helpers import (
    PEOPLE,
    animals,
    each_answer,
    maker,
    notice,
    rounded_bouts,
    without_pipes,
)

COLUMNS = (
    *("observationID", "deploymentID", "mediaID", "eventStart", "eventEnd", "observationLevel"),
    *("observationType", "count", "behavior", "classificationMethod", "classifiedBy"),
    *("classificationProbability", "observationTags", "observationComments", "scientificName"),
)


Row = dict[str, object]


class CamtrapWriter(Writer):
    """A copy of the tables of your `package`, with an observation added for each bout."""

    def __init__(self, *, package: Path | None = None) -> None:
        self.package = package

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        if self.package is None:
            raise ConfigError(
                "Camtrap DP needs the cameras' places and the videos' dates, which results do not "
                "hold; name your existing package with --package."
            )
        package = Package(self.package.expanduser())
        observations = package.table("observations", COLUMNS)
        table = package.table("media", MEDIA_COLUMNS)
        media = match_media(table, {name: results.root / name for name in results.names})
        cure = "give each a filePath that ends with its camera's folder and its name"
        if not media:
            raise DataError(
                f"No one row of {table.name} fits any of the videos ({some(results.names, 3)}); "
                f"{cure}."
            )
        present = set(observations.cells(observations.column("observationid")))

        def rows() -> Iterator[Row]:
            for answer in each_answer(results):
                if (video := answer.video).name in media:
                    found = _observations(answer, media[video.name], notice(results))
                    yield from (row for row in found if row["observationID"] not in present)
                elif video.status != "failed":
                    export.left_out.append(video.name)

        package.copy(scratch, observations, rows())
        if export.left_out:
            export.notes.append(
                f"No one row of {table.name} fits {some(export.left_out, 3)}, so they are left "
                f"out; {cure}."
            )
        export.notes.append(
            "Your package is unchanged; the copy has its tables but no media files."
        )


def _observations(answer: Answer, medium: Medium, remark: str) -> Iterator[Row]:
    video, model, lead = answer.video, answer.model, medium.start.microsecond / 1e6
    classes = {name: category for name, category, _ in video.track_names}

    def row(start: float, end: float, by_hand: bool, **particulars: object) -> Row:
        first, last = (
            (medium.start.replace(microsecond=0) + timedelta(seconds=whole)).isoformat()
            for whole in (math.floor(start + lead), math.ceil(end + lead))
        )
        return {
            "observationID": f"apezoo-{digest(medium.id, model.name, particulars)[:16]}",
            "deploymentID": medium.deployment,
            "mediaID": medium.id,
            "eventStart": first,
            "eventEnd": last if end > start else first,
            "observationLevel": "media",
            "classificationMethod": "human" if by_hand else "machine",
            "classifiedBy": "" if by_hand else maker(model),
            "observationComments": f"{remark} {video.message}".strip(),
            **particulars,
        }

    def animal(track: str, start: float, end: float, by_hand: bool, behaviour: str) -> Row:
        # A detector's class is no taxon, so it is a tag.
        about = {"track": track, "trackClass": classes.get(track)}
        tags = {"startSeconds": start, "endSeconds": end} | {k: v for k, v in about.items() if v}
        return row(
            start,
            end,
            by_hand,
            observationType="animal",
            count=1 if track else "",
            behavior=as_text(without_pipes([behaviour])[0]),
            observationTags="|".join(without_pipes(f"{k}:{value}" for k, value in tags.items())),
        )

    def named(found: Row, species: str, score: float | None) -> Row:
        if species:
            tag = f"|species:{without_pipes([species])[0]}"
            found["observationTags"] = f"{found['observationTags']}{tag}"
            found["scientificName"] = scientific_name(species) or ""
            found["observationType"] = "human" if species in PEOPLE else "animal"
        return found | {"classificationProbability": "" if score is None else round(score, 4)}

    if answer.status == "no_animals":
        yield row(0, round(video.duration_s, 3), answer.complete, observationType="blank")
    bouts = rounded_bouts(answer)
    for bout in bouts:
        found = animal(bout.track, bout.start, bout.end, bout.reviewed, bout.behaviour)
        yield named(found, bout.species, bout.score)
    # An animal with no bout was still there, unless the user's coding has spoken for it.
    busy = {bout.track for bout in bouts}
    for track, lane in animals(answer):
        if lane.id not in busy and not (answer.coding and lane.study):
            start, end = video.times[track.frames[[0, -1]]].round(3).tolist()
            found = animal(lane.id, start, end, bool(lane.named), "")
            yield named(found, lane.species, lane.species_score)
