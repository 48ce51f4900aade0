"""The review page, which `apezoo review` serves and `apezoo report` writes as one file."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import jinja2

from apezoo.console import progress, say
from apezoo.errors import ConfigError
from apezoo.reports.clips import Clip, describe_clip, describe_paths
from apezoo.reports.overlay import has_overlay, is_replaced, overlay_file
from apezoo.reports.similarity import mean_direction, sketches
from apezoo.reports.stills import add_stills
from apezoo.reports.wording import caveats, colour_of
from apezoo.results.corrections import correction_files, read_corrections
from apezoo.results.findings import Results
from apezoo.results.random_sample import sample_queue
from apezoo.results.resolution import marks_by_video, resolve
from apezoo.storage import digest, write_text
from apezoo.tracking.species_list import load_species

PAGE = "report.html"
THUMBNAILS, MOST_THUMBNAILS = 1000, 25_000
ASSETS = Path(__file__).with_name("assets")
# They share one scope, in this order, and each kind of page has its own `keeper` of decisions.
SCRIPTS = """common timelines boxes {} player viewer editor editing ranking cards list budgets
    problems main"""
KEEPERS = {"offline": "offline", "served": "streaming served"}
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
    rows = read_corrections(files, results.names, results.labels)
    marks, aside = marks_by_video(rows, results.footage)
    clips: list[Clip] = []
    directions = {}
    for video in progress(results, "Reading results", unit="video"):
        name = video.name
        answer = resolve(video, results.model, marks.get(name, ()), results.coding.get(name))
        clip = describe_clip(answer, results.recordings[name].camera) | {
            "paths": describe_paths(answer)
        }
        clips.append(clip)
        if is_replaced(video):
            clip["replaced"] = True
        if has_overlay(results, name):
            clip["overlay"] = _address(overlay_file(results, name), results.folder)
        if (embeddings := video.embeddings).size:
            directions[name] = mean_direction(embeddings)
    add_stills(results, clips, thumbnails)
    # The videos may move with the page, or stay behind.
    roots = [results.root.absolute().as_uri()]
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        roots.insert(0, _address(results.root, results.folder))
    data = {"clips": clips, "aside": aside, "sketches": sketches(directions), "roots": roots}
    write_text(results.folder / PAGE, render(results, "offline", data))
    results.refresh_tables()
    if results.unfinished:
        say(results.unfinished)
    return results.folder / PAGE


def _address(path: Path, folder: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))


def _species(results: Results) -> dict[str, bool]:
    """Names to offer for a track, and whether each is the study animal."""
    listed = load_species()
    meant = listed.meant_by(results.ethogram.species)
    chosen = f" {results.settings.get('species')} "
    return {kind.name: kind in meant or f" {kind.name} " in chosen for kind in listed.species}


def render(results: Results, kind: Literal["offline", "served"], data: dict[str, Any]) -> str:
    """The page, with `data` added to what both kinds are told."""
    labels = results.labels
    shared = {
        "root": str(results.root),
        "behaviours": [[b.name, b.kind, *b.descriptions[:1]] for b in results.ethogram],
        "colours": [colour_of(place) for place in range(len(labels) + SPARE_COLOURS)],
        "multiLabel": results.multi_label,
        "species": _species(results),
        # Reviews of one video under two ethograms must not overwrite each other.
        "scheme": digest(sorted(labels), results.multi_label)[:12],
        "sample": sample_queue(results),
    }
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    names = SCRIPTS.format(KEEPERS[kind]).split()
    script = "\n".join((ASSETS / f"{name}.js").read_text("utf-8") for name in names)
    page = environment.get_template("page.html.jinja").render(
        title=results.root.name,
        served=kind == "served",
        model=results.model,
        caveats=caveats(results),
        data=shared | data,
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # A folder's name need not be valid Unicode.
    return page.encode(errors="replace").decode()
