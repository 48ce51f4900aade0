"""Which camera a video came from: the one rule for splits and for tables."""

import re
from pathlib import PurePath

from apezoo.ethogram import label_key

_NUMBERED = re.compile(r"\d{3}\w{5}")
_MAKERS = "media|ek113|_btcf|recnx|mfcam|stlth|cuddy|sycam|dscim|gopro|canon|nikon|olymp"
# People number their cameras too, as in `101_East`, so outside DCIM only makers' names count.
CARD_FOLDER = re.compile(
    rf"dcim|mp_root|avchd|bdmv|m4root|\d{{3}}({_MAKERS}|_pana|_fuji|msdcf)|\.\.|"
)
_CAMCORDER = re.compile(r"(^|/)(private/)?(avchd/bdmv/stream|m4root/clip)$", re.IGNORECASE)
_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"[0-3]\d"
_DATE = rf"{_YEAR}[_.]?{_MONTH}[_.]?{_DAY}|{_YEAR}[_.]{_MONTH}|{_DAY}[_.]{_DAY}[_.]{_YEAR}"
_VISIT = re.compile(rf"((visite?|check|round|trip|week|download)_?\d+|{_DATE})(_({_DATE}))?")


def folders_of(video: str) -> list[str]:
    """A video's folders, without those that a camera makes on its card."""
    folders = _CAMCORDER.sub("", video.rpartition("/")[0]).split("/")
    keys = [label_key(folder) for folder in folders]
    return [
        folder
        for folder, key, above in zip(folders, keys, ["", *keys], strict=False)
        if not CARD_FOLDER.fullmatch(key)
        and not (above in ("dcim", "mp_root") and _NUMBERED.fullmatch(key))
    ]


def camera_of(video: str, root: PurePath | None = None) -> str:
    """Its folders, without those of cards, visits and dates.

    A video at the top takes the name of `root`, the folder that its path starts from.
    """
    folders = folders_of(video)
    kept = [folder for folder in folders if not _VISIT.fullmatch(label_key(folder))]
    if kept or folders:
        return "/".join(kept or folders)
    return camera_of(f"{root.as_posix()}/").rpartition("/")[2] if root else "camera"
