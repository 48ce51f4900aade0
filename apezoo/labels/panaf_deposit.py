"""Fetching PanAf500 from its deposit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from filelock import FileLock

from apezoo.console import progress, say
from apezoo.errors import ConfigError, DataError, OutputError
from apezoo.files.downloads import download_file, download_text, new_client
from apezoo.labels.annotations import Split
from apezoo.storage import home_dir, write_text

DEPOSIT = "https://data.bris.ac.uk/datasets/1h73erszj3ckn2qjwm4sqmr2wt/PanAf500"
VIDEOS: dict[Split, int] = {"train": 400, "validation": 25, "test": 75}
BOXES = 201_430
BYTES = 1_100_000_000
LICENCE_URL = "https://www.nationalarchives.gov.uk/doc/non-commercial-government-licence/version/2/"
TERMS = f"""\
PanAf500 is part of PanAf20K (Brookes et al. 2024), doi:10.5523/bris.1h73erszj3ckn2qjwm4sqmr2wt.
It is under the Non-Commercial Government Licence v2, which you accept by using it:
  - it may be used, adapted and shared for non-commercial purposes only;
  - you must acknowledge its source, and link to the licence where you can;
  - whatever you license onward must be non-commercial too.
The full text: {LICENCE_URL}
"""
NOTICE = "LICENCE.txt"
_LOCK = ".lock"
# No dot or slash, so that a listing cannot name a place outside the folder.
_ANNOTATION_LINK = re.compile(r"""href=["']?(?:[^"'\s>]*/)?([\w-]+)\.json["'\s>]""", re.I)


def default_folder() -> Path:
    return home_dir("data", "panaf500")


def is_downloaded(folder: Path) -> bool:
    """The notice lists every file, so a whole copy is known without the network."""
    names = _listed(folder)
    return bool(names) and all((folder / name).is_file() for name in names)


def download_panaf500(folder: Path, mirror: str | None = None) -> int:
    """Returns the number of videos. The caller has shown TERMS."""
    if mirror and not mirror.startswith(("http://", "https://")):
        raise ConfigError(f"The mirror '{mirror}' is no web address; start it with https://.")
    with _claimed(folder):
        if not is_downloaded(folder):
            with new_client() as client:
                _fetch(folder, (mirror or DEPOSIT).rstrip("/"), client)
    return sum(name.startswith("videos/") for name in _listed(folder))


def _listed(folder: Path) -> list[str]:
    path = folder / NOTICE
    text = path.read_text(errors="replace") if path.is_file() else ""
    return re.findall(r"^(?:videos|annotations)/\S+$", text, re.MULTILINE)


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """A second download into this folder waits for the first."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not _listed(folder) and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise OutputError(f"{folder} holds other files; give the download a new folder.")
        with FileLock(folder / _LOCK):
            yield
    except OSError as error:
        raise OutputError(f"Cannot write {folder} ({error.strerror}); choose another.") from None


def _fetch(folder: Path, base: str, client: httpx2.Client) -> None:
    clips = [(split, clip) for split in VIDEOS for clip in _clips(base, split, client)]
    if len(clips) != (whole := sum(VIDEOS.values())):
        say(f"{base} lists {len(clips)} videos, where PanAf500 has {whole}.")
    names = [f"annotations/{split}/{clip}.json" for split, clip in clips]
    names += [f"videos/{clip}.mp4" for _, clip in clips]
    write_text(folder / NOTICE, "\n".join([TERMS, "It covers these files:", *names, ""]))
    # The annotations get their name last, so that nothing can be trained on half the data.
    annotations = folder / "annotations"
    waiting = annotations if annotations.exists() else folder / ".annotations"
    roots = {"annotations": waiting, "videos": folder / "videos"}
    places = {name: roots[name.split("/")[0]] / name.partition("/")[2] for name in names}
    missing = [name for name, path in places.items() if not path.is_file()]
    done = len(names) - len(missing)
    for name in progress(missing, "Downloading", total=len(names), initial=done, unit="file"):
        download_file(f"{base}/{name}", places[name], client)
    if waiting != annotations:
        waiting.rename(annotations)


def _clips(base: str, split: str, client: httpx2.Client) -> list[str]:
    url = f"{base}/annotations/{split}/"
    if clips := sorted(set(_ANNOTATION_LINK.findall(download_text(url, client)))):
        return clips
    raise DataError(
        f"{url} lists no annotation files; open it in a browser to see why, or get the data "
        "another way and give its folder as --data."
    )
