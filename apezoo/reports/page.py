"""The review page: one HTML file that needs no server and no network."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from apezoo.console import progress
from apezoo.errors import ConfigError
from apezoo.reports.clips import Clip, add_rarity, describe_clip
from apezoo.reports.overlay import has_overlay, is_replaced, overlay_file
from apezoo.reports.similarity import mean_direction, sketch
from apezoo.reports.stills import add_stills
from apezoo.reports.wording import caveats, colour_of
from apezoo.results.corrections import correction_files, read_corrections
from apezoo.results.findings import Results
from apezoo.storage import digest, write_text

PAGE = "report.html"
THUMBNAILS, MOST_THUMBNAILS = 1000, 25_000
ASSETS = Path(__file__).with_name("assets")
# They share one scope, in this order.
SCRIPTS = ("common", "marks", "saving", "viewer", "editing", "list", "budgets", "problems", "main")
# Colours for the behaviours that reviewers add.
SPARE_COLOURS = 24


def report(
    results: str | Path | Results,
    *,
    corrections: str | Path | Sequence[str | Path] = (),
    thumbnails: int = THUMBNAILS,
) -> Path:
    """Write `report.html` into a results folder, and return its path.

    The page starts from the `corrections` tables and from any `corrections*.csv` in the folder.
    It holds at most `thumbnails` pictures.
    """
    if not 0 <= thumbnails <= MOST_THUMBNAILS:
        raise ConfigError(
            f"A page cannot hold {thumbnails} thumbnails; give 0 to {MOST_THUMBNAILS:,}."
        )
    results = results if isinstance(results, Results) else Results(results)
    given = [corrections] if isinstance(corrections, str | Path) else corrections
    files = [*correction_files(results.folder), *(Path(file).expanduser() for file in given)]
    labels = results.labels
    marks = read_corrections(files, results.names, labels)
    clips, sketches = _read_clips(results)
    add_rarity(clips, len(labels))
    add_stills(results, clips, thumbnails)
    data = {
        "root": str(results.root),
        "rootUrl": results.root.absolute().as_uri(),
        "behaviours": [[each.name, *each.descriptions[:1]] for each in results.ethogram],
        "colours": [colour_of(place) for place in range(len(labels) + SPARE_COLOURS)],
        "multiLabel": results.multi_label,
        # Reviews of one video under two ethograms must not overwrite each other.
        "scheme": digest(sorted(labels), results.multi_label)[:12],
        "clips": clips,
        "sketches": b64encode(sketches.tobytes()).decode(),
        "marks": marks,
    }
    write_text(results.folder / PAGE, _render(results, data))
    return results.folder / PAGE


def _read_clips(results: Results) -> tuple[list[Clip], np.ndarray]:
    clips: list[Clip] = []
    directions: list[np.ndarray] = []
    for video in progress(results, "Reading results", unit="video"):
        clips.append(clip := describe_clip(video, results.model))
        if is_replaced(video):
            clip["replaced"] = True
        if has_overlay(results, video.name):
            clip["overlay"] = (
                overlay_file(results, video.name).relative_to(results.folder).as_posix()
            )
        if (embeddings := video.embeddings).size:
            clip["sketch"] = len(directions)
            directions.append(mean_direction(embeddings))
    return clips, sketch(np.array(directions)) if directions else np.zeros(0, np.int8)


def _render(results: Results, data: dict[str, Any]) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    script = "\n".join((ASSETS / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    detected = any(
        lane.get("evidence", "").startswith("detector")
        for clip in data["clips"]
        for lane in clip["lanes"]
    )
    page = environment.get_template("page.html.jinja").render(
        title=results.root.name,
        model=results.model,
        caveats=caveats(results.model, detected),
        data=data,
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # A folder's name need not be valid Unicode.
    return page.encode(errors="replace").decode()
