"""Results as observations in a copy of the user's Camtrap DP package."""

import math
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from apezoo import Results, Writer
from apezoo.plugin_api import (
    ConfigError,
    DataError,
    Export,
    ModelDescription,
    VideoResult,
    as_text,
    digest,
    some,
)
from apezoo_plugins.formats.camtrap.media import MEDIA_COLUMNS, Medium, match_media
from apezoo_plugins.formats.camtrap.package import Package
from apezoo_plugins.formats.writer_helpers import bouts_of, each_video, maker, without_pipes

COLUMNS = (
    *("observationID", "deploymentID", "mediaID", "eventStart", "eventEnd", "observationLevel"),
    *("observationType", "count", "behavior", "classificationMethod", "classifiedBy"),
    *("classificationProbability", "observationTags", "observationComments"),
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
            for video in each_video(results):
                if video.name in media:
                    found = _observations(video, media[video.name], results.model)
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


def _observations(video: VideoResult, medium: Medium, model: ModelDescription) -> Iterator[Row]:
    def row(start: float, end: float, **particulars: object) -> Row:
        first, last = (
            (medium.start.replace(microsecond=0) + timedelta(seconds=whole)).isoformat()
            for whole in (math.floor(start + lead), math.ceil(end + lead))
        )
        return {
            "observationID": f"apezoo-{digest(medium.id, model.name, particulars)[:16]}",
            "deploymentID": medium.deployment,
            "mediaID": medium.id,
            "eventStart": first,
            "eventEnd": last,
            "observationLevel": "media",
            "classificationMethod": "machine",
            "classifiedBy": maker(model),
            "observationComments": f"{model.notice} {video.message}".strip(),
            **particulars,
        }

    lead = medium.start.microsecond / 1e6
    if video.status == "no_animals":
        yield row(0, round(video.duration_s, 3), observationType="blank")
    labels = without_pipes(model.labels)
    classes = {name: category for name, category, _ in video.track_names}
    for bout in bouts_of(video):
        # A detector's class is no taxon, so it is a tag, and scientificName stays empty.
        tags = {"startSeconds": bout.start, "endSeconds": bout.end}
        about = {"track": bout.track, "trackClass": classes.get(bout.track)}
        pairs = [*tags.items(), *((key, value) for key, value in about.items() if value)]
        found = row(
            bout.start,
            bout.end,
            observationType="animal",
            count=1 if bout.track else "",
            behavior=as_text(labels[bout.label]),
            observationTags="|".join(without_pipes(f"{key}:{value}" for key, value in pairs)),
        )
        yield found | {"classificationProbability": bout.score}
