"""How long 200,000 labels of 20,000 videos take to read and to split, in CPU seconds."""

import random
import tempfile
import time
from pathlib import Path

from apezoo.labels.label_files import read_annotations, require_usable
from apezoo.labels.splits import assign_splits

VIDEOS, BOUTS, BEHAVIOURS = 20_000, 10, 30
NAMES = [f"cam{n % 200}/IMG_{n // 200:04d}.AVI" for n in range(VIDEOS)]
BORIS = "Observation id,Source,Media duration (s),Behavior,Behavior type,Start (s),Stop (s)"
TABLES = {
    "table": ("video,behaviour,start,end", "{name},{label},{start},{end}"),
    "table, a group per video": (
        "video,behaviour,start,end,group",
        "{name},{label},{start},{end},{n}",
    ),
    "table, Windows paths": (
        "video,behaviour,start,end",
        "D:\\Field\\{name},{label},{start},{end}",
    ),
    "BORIS export": (BORIS, "{n},player #1:D:/Field/{name},99.000,{label},STATE,{start},{end}"),
}


def rows(pattern: str) -> list[str]:
    chance = random.Random(0)
    shares = [1 / (rank + 1) ** 2 for rank in range(BEHAVIOURS)]
    lines = []
    for n, name in enumerate(NAMES):
        for bout, label in enumerate(chance.choices(range(BEHAVIOURS), shares, k=BOUTS)):
            start = round(6 * bout + chance.random(), 2)
            end = round(start + chance.uniform(1, 6), 2)
            lines.append(pattern.format(n=n, name=name, label=f"b{label}", start=start, end=end))
    return lines


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in NAMES:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(name)
        for title, (header, pattern) in TABLES.items():
            (folder / "labels.csv").write_text("\n".join([header, *rows(pattern)]))
            began = time.process_time()
            annotations = read_annotations(folder / "labels.csv")
            read = time.process_time()
            assign_splits(annotations)
            require_usable(annotations)
            print(f"{title}: read {read - began:.1f} s, split {time.process_time() - read:.1f} s")


if __name__ == "__main__":
    main()
