"""How often photographs of gorillas, and of other things, are called gorillas or apes.

    python benchmarks/gorilla_photographs.py FOLDER

FOLDER is a split of Herman2691/Detection_Gorille_de_Montagne, with `images` and `labels`.
"""

import sys
from collections import Counter
from pathlib import Path

import apezoo

NOT_A_GORILLA = "0"

model, counts = apezoo.load("zero-shot"), Counter()
for labels in sorted(Path(sys.argv[1], "labels").glob("*.txt")):
    if classes := {line.split()[0] for line in labels.read_text().splitlines() if line.strip()}:
        truth = "other" if classes == {NOT_A_GORILLA} else "gorilla"
        video = model.predict(labels.parents[1] / "images" / f"{labels.stem}.jpg").video
        names = {each.name for each in video.track_species.values() if each.study}
        counts.update([truth, *((truth, name) for name in names)])
        counts[truth, "a great ape"] += bool(names)
for truth in ("gorilla", "other"):
    called = ", ".join(f"{key[1]} {n}" for key, n in counts.most_common() if key[0] == truth)
    print(f"{counts[truth]} photographs of {truth}, called: {called}")
