"""Finding the file that a name in the labels means, without guessing."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from pathlib import Path

from apezoo.errors import some
from apezoo.labels.annotations import Problem, Video
from apezoo.video.cameras import folders_of
from apezoo.video.path_matching import PathMatcher, is_distinctive, is_end_of, path_parts, tidy_name
from apezoo.video.video_files import walk


class VideoFinder:
    """Looks in `videos` if that is given, and beside the labels in `base`."""

    def __init__(self, base: Path, videos: Path | None, problems: list[Problem]) -> None:
        self.root = videos or base
        self.base = base
        self.problems = problems
        self._ambiguous: dict[str, list[str]] = {}
        self._loose: dict[str, str] = {}
        self._moved: list[str] = []

    def find(self, names: Iterable[str]) -> dict[str, Video]:
        """A Video for each name. Names that mean one file share one Video."""
        tidy = {name: tidy_name(name) for name in set(names)}
        claims: dict[Path, list[str]] = defaultdict(list)
        videos: dict[str, Video] = {}
        for name, written in sorted({tidied: name for name, tidied in tidy.items()}.items()):
            videos[name] = Video(name, None)
            if path := self.locate(name) or _file(self.base, written):
                claims[path].append(name)
        for path, claimants in claims.items():
            owners = claimants if len(claimants) == 1 else self._owners(path, claimants)
            if owners:
                videos.update(dict.fromkeys(owners, Video(owners[0], path)))
        self._report()
        return {name: videos[tidied] for name, tidied in tidy.items()}

    def locate(self, name: str) -> Path | None:
        """The one file that a tidy name means, if there is one."""
        if not path_parts(name):
            return None
        return _file(self.root, name) or self._search(name) or _file(self.base, name)

    def _search(self, name: str) -> Path | None:
        match = self._matcher.match(name)
        if len(match.videos) > 1:
            self._ambiguous[name] = match.videos
        if len(match.videos) != 1:
            return None
        if match.loose:
            self._loose[name] = match.videos[0]
        return Path(os.path.normpath(self.root / match.videos[0]))

    def _owners(self, path: Path, names: list[str]) -> list[str]:
        """Of several names that led to one file, those that can all mean it."""
        if all(map(is_distinctive, names)):
            return names
        exact = [name for name in names if path in (_file(self.root, name), _file(self.base, name))]
        longest = path_parts(max(names, key=lambda name: len(path_parts(name))))
        others = [name for name in names if name not in exact]
        if all(is_end_of(longest, path_parts(name)) for name in others):
            return names
        if _is_one_video_moved(names):
            self._moved.append(f"{some(names, 3)} are read as one video, which was moved.")
            return names
        self.problems.append(
            Problem(
                f"{some(names)} look like different videos, but all lead to {path}; "
                "give --videos the folder above the cameras' folders, or mend the names.",
                fatal=True,
            )
        )
        return exact

    def _report(self) -> None:
        if self._ambiguous:
            name, matches = next(iter(self._ambiguous.items()))
            others = len(self._ambiguous) - 1
            rest = f" (and {others} more names match several)" if others else ""
            message = f"'{name}' matches {some(matches)}{rest}; give its folder in the labels."
            self.problems.append(Problem(message, fatal=True))
        if self._loose:
            pairs = some((f"{name} as {match}" for name, match in self._loose.items()), 2)
            self.problems.append(Problem(f"Found by file name, in another folder: {pairs}."))
        self.problems += map(Problem, self._moved[:2])
        self._ambiguous, self._loose, self._moved = {}, {}, []

    @cached_property
    def _matcher(self) -> PathMatcher:
        return PathMatcher({file: self.root / file for file in walk(self.root)})


def _is_one_video_moved(names: list[str]) -> bool:
    """All paths name one camera, and no two differ only as `visit1` and `visit2` do."""
    cameras = {folders[-1].casefold() for name in names if (folders := folders_of(name))}
    uncounted = {path_parts(name): re.sub(r"\d+|(?<=\w\w)\w(?=/)", "", name) for name in names}
    siblings = any(a == b for a, b in combinations(uncounted.values(), 2))
    return len(cameras) == 1 and not siblings


def _file(folder: Path, name: str) -> Path | None:
    # A Mac saves accents as letters of their own, and they stay so on other computers.
    for form in dict.fromkeys((name, unicodedata.normalize("NFD", name))):
        # Unlike Path.is_file, this is False for a name that the system refuses.
        if os.path.isfile(path := folder / form):  # noqa: PTH113
            return Path(os.path.normpath(path))
    return None
