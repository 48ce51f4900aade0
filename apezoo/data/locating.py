"""Finding the file that a name in the labels means, without guessing."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from apezoo.console import say
from apezoo.data.annotations import Problem, Video
from apezoo.data.video import VIDEO_SUFFIXES
from apezoo.errors import DataError, some

MAX_SEARCHED = 1_000_000
OVERLAYS = "overlays"
# IMG_0001 and its like recur on every camera, so the name alone identifies nothing.
COUNTER = re.compile(r"[a-z_ -]*\d{1,8}(\.\w+)?")

Parts = tuple[str, ...]


def walk(folder: Path, suffixes: Iterable[str] = VIDEO_SUFFIXES) -> Iterator[str]:
    """Files under a folder, relative to it and in order. Hidden ones and overlays are left out."""
    endings, seen, searched = tuple(suffixes), set(), 0
    for parent, folders, files in os.walk(folder, onerror=_say_unlisted, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        if (searched := searched + len(files) + len(folders)) > MAX_SEARCHED:
            raise DataError(
                f"{folder} holds over {MAX_SEARCHED:,} files, too many to search; "
                "name the folder of the videos with --videos."
            )
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        # Video with a model's labels drawn on has the footage's names, and must not pass for it.
        if OVERLAYS in folders and Path(parent, "store", "run.json").is_file():
            folders.remove(OVERLAYS)
        inside = Path(parent).relative_to(folder).parts
        for name in sorted(files):
            if name.lower().endswith(endings) and not name.startswith((".", "~$")):
                yield "/".join((*inside, name))


def _say_unlisted(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        say(f"The folder {error.filename} cannot be read ({error.strerror}), and is left out.")


def tidy_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip('" ').replace("\\", "/")
    return re.sub(r"^(\./)+|(?<=/)\./|(?<=[^/]/)/+", "", name)


def path_parts(name: str) -> Parts:
    return tuple(part for part in tidy_name(name).casefold().split("/") if part not in ("", ".."))


def _shared_end(a: Parts, b: Parts) -> int:
    """How many folders agree, counting back from the file."""
    pairs = list(zip(a[-2::-1], b[-2::-1], strict=False))
    return next((count for count, (x, y) in enumerate(pairs) if x != y), len(pairs))


def _agree(a: Parts, b: Parts) -> bool:
    """Whether one path is the end of the other."""
    return _shared_end(a, b) == min(len(a), len(b)) - 1


def _distinctive(name: str) -> bool:
    """A path from another computer, whose file's name is enough to know it by."""
    return bool(re.match(r"/|~|\w:", name)) and not COUNTER.fullmatch(path_parts(name)[-1])


class VideoFinder:
    """Looks in `videos` if that is given, and beside the labels in `base`."""

    def __init__(self, base: Path, videos: Path | None, problems: list[Problem]) -> None:
        self.root = videos or base
        self.base = base
        self.problems = problems
        self._ambiguous: dict[str, list[str]] = {}
        self._loose: dict[str, str] = {}

    def find(self, names: Iterable[str]) -> dict[str, Video]:
        """A Video for each name. Names that mean one file share one Video."""
        tidy = {name: tidy_name(name) for name in set(names)}
        claims: dict[Path, list[str]] = defaultdict(list)
        videos: dict[str, Video] = {}
        for name in sorted(set(tidy.values())):
            videos[name] = Video(name, None)
            if path := self._locate(name):
                claims[path].append(name)
        for path, claimants in claims.items():
            owners = claimants if len(claimants) == 1 else self._owners(path, claimants)
            if owners:
                videos.update(dict.fromkeys(owners, Video(owners[0], path)))
        self._report()
        return {name: videos[tidied] for name, tidied in tidy.items()}

    def _locate(self, name: str) -> Path | None:
        if not (parts := path_parts(name)):
            return None
        return _file(self.root, name) or self._search(name, parts) or _file(self.base, name)

    def _search(self, name: str, parts: Parts) -> Path | None:
        found = self._index.get(parts[-1], {})
        for start in range(len(parts)):
            # The longest end of the name that is the end of some file's path.
            if matches := found.get(parts[start:-1]):
                break
        else:
            return None
        agreeing = [match for match in matches if _agree(parts, path_parts(match))]
        if len(agreeing) > 1:
            # Windows finds a path in any case, so a whole path wins over a deeper namesake.
            agreeing = [match for match in agreeing if path_parts(match) == parts] or agreeing
        if not agreeing and not _distinctive(name):
            return None
        if len(candidates := agreeing or matches) > 1:
            self._ambiguous[name] = candidates
            return None
        if not agreeing:
            self._loose[name] = candidates[0]
        return Path(os.path.normpath(self.root / candidates[0]))

    def _owners(self, path: Path, names: list[str]) -> list[str]:
        """Of several names that led to one file, those that can all mean it."""
        if all(map(_distinctive, names)):
            return names
        exact = [name for name in names if path in (_file(self.root, name), _file(self.base, name))]
        longest = path_parts(max(names, key=lambda name: len(path_parts(name))))
        others = [name for name in names if name not in exact]
        if all(_agree(longest, path_parts(name)) for name in others):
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
        self._ambiguous, self._loose = {}, {}

    @cached_property
    def _index(self) -> dict[str, dict[Parts, list[str]]]:
        """File name, with or without its extension -> each end of its folders -> files."""
        index: dict[str, dict[Parts, list[str]]] = defaultdict(lambda: defaultdict(list))
        for file in walk(self.root):
            *folders, leaf = path_parts(file)
            for key in (leaf, leaf.rpartition(".")[0]):
                for start in range(len(folders) + 1):
                    index[key][tuple(folders[start:])].append(file)
        return index


def _file(folder: Path, name: str) -> Path | None:
    path = folder / name
    # Unlike Path.is_file, this is False for a name that the system refuses.
    return Path(os.path.normpath(path)) if os.path.isfile(path) else None  # noqa: PTH113
