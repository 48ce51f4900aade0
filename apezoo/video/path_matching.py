"""Which video a path in someone's labels, boxes or media table means, without guessing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from apezoo.video.cameras import folders_of

# IMG_0001 and its like recur on every camera, so the name alone identifies nothing.
_COUNTER = re.compile(r"[a-z_ -]*\d{1,8}(\.\w+)?")
_CONTENT = re.compile(r"(?i)(?<=[^/])[_. -](track(s|ing|ed)?|mot|gt|boxes|results?|annotations?)$")

Parts = tuple[str, ...]
Key = TypeVar("Key")


def tidy_name(name: str) -> str:
    """A path with forward slashes, and accents in one form."""
    name = unicodedata.normalize("NFC", name).strip('" ').replace("\\", "/")
    return re.sub(r"^(\./)+|(?<=/)\./|(?<=[^/]/)/+", "", name)


def path_parts(name: str) -> Parts:
    """A path's folders and file, in one case."""
    return tuple(part for part in tidy_name(name).casefold().split("/") if part not in ("", ".."))


def is_end_of(a: Parts, b: Parts) -> bool:
    """Whether the folders of one path are the last folders of the other."""
    return all(x == y for x, y in zip(a[-2::-1], b[-2::-1], strict=False))


def is_distinctive(written: str) -> bool:
    """A path from another computer, whose file's name is enough to know it by."""
    return bool(re.match(r"/|~|\w:", written)) and not _COUNTER.fullmatch(path_parts(written)[-1])


def video_named_by(stem: str) -> str:
    """Tools name a file after its video and what it holds, as in `clip_tracking.txt`."""
    return _CONTENT.sub("", stem)


class Match(NamedTuple):
    videos: list[str]
    """More than one if the path is ambiguous."""
    folders: int = 0
    """How many folders agree, counting back from the file."""
    loose: bool = False
    """The file's name agrees, and its folder does not."""
    unconfirmed: bool = False
    """The path names a camera that the video's own path does not, and cameras repeat its name."""


class PathMatcher:
    """Case, the kind of slash and a missing extension make no difference."""

    def __init__(self, videos: Mapping[str, Path]) -> None:
        """`videos` are named by their paths below the folder that was searched."""
        self._by_end: dict[Parts, list[str]] = defaultdict(list)
        self._whole = {name: path_parts(path.as_posix()) for name, path in videos.items()}
        self._named = {name: path_parts(name) for name in videos}
        for name, (*folders, leaf) in self._whole.items():
            for key in {leaf, leaf.rpartition(".")[0]}:
                for start in range(len(folders) + 1):
                    self._by_end[*folders[start:], key].append(name)

    def match(self, written: str, folder: str = "") -> Match:
        """Of namesakes, those that lie somewhere below `folder` are preferred."""
        parts = path_parts(written)
        start = next((n for n in range(len(parts)) if parts[n:] in self._by_end), None)
        if start is None:
            return Match([])
        found, depth = self._by_end[parts[start:]], len(parts) - start - 1
        if folder and (below := [n for n in found if folder.casefold() in self._whole[n][:-1]]):
            found, depth = below, depth + 1
        if not start:
            # Windows finds a path in any case, so a whole path wins over a deeper namesake.
            return Match([name for name in found if self._named[name] == parts] or found, depth)
        if agreeing := [name for name in found if is_end_of(parts, self._named[name])]:
            cameras = [bool(folders_of("/".join(end))) for end in (parts, parts[start:])]
            repeated = bool(_COUNTER.fullmatch(parts[-1])) and not (folder and below)
            return Match(agreeing, depth, unconfirmed=repeated and cameras == [True, False])
        return Match(found if is_distinctive(written) else [], depth, loose=True)


def best_claims(matches: Mapping[Key, Match]) -> dict[str, list[Key]]:
    """For each video that some entries match, those that share most of its folders."""
    claims = defaultdict(list)
    for key, match in matches.items():
        for video in match.videos:
            claims[video].append(key)
    most = {video: max(matches[key].folders for key in keys) for video, keys in claims.items()}
    return {
        v: [key for key in keys if matches[key].folders == most[v]] for v, keys in claims.items()
    }
