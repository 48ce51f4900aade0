"""How often a clock is read, and misread, and what that costs in CPU time.

python benchmarks/clocks.py FOREST

First on the folder's real clips. Then generated clocks, in makers' layouts, are drawn on those of
its scenes that have none: on a black bar, on a white one, or straight on the scene.
"""

import csv
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import av
import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from apezoo.video.clock import read_stamp
from apezoo.video.decoding import Decoder, probe

LAYOUTS = (
    "%Y-%m-%d %H:%M:%S",
    "21C 70F    %m-%d-%Y  %H:%M:%S",
    "%Y/%m/%d %I:%M:%S %p   M 1/3",
    "29.92inHg  73F   %m/%d/%Y  %I:%M%p  CAM12",
    "%d/%m/%Y %H:%M:%S  0042",
    "CAMERA 1    %d %b %Y  %I:%M %p",
    "%H:%M:%S  %Y/%m/%d",
    "%m/%d/%y  %H:%M:%S",
)
FONTS = ("DejaVuSans", "DejaVuSansMono-Bold", "DejaVuSerif")
GROUNDS = {
    "black bar": ("black", "white"),
    "white bar": ("white", "black"),
    "scene": (None, "white"),
}


def film(path, scene, start, layout, ground, random):
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    font = ImageFont.truetype(fonts / f"{random.choice(FONTS)}.ttf", int(random.integers(18, 32)))
    (bar, ink), top, left = GROUNDS[ground], random.choice([0, 676, 676]), random.integers(20, 400)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 1, {"preset": "ultrafast"}, width=1280, height=720)
        for second in range(8):
            draw = ImageDraw.Draw(image := Image.fromarray(scene))
            if bar:
                draw.rectangle([0, top, 1280, top + 44], bar)
            draw.text(
                (left, top + 4), (start + timedelta(seconds=second)).strftime(layout), ink, font
            )
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())


def verdict(stamp, start):
    if not stamp.clock:
        return "blank"
    errors = [
        abs((datetime.fromisoformat(t) - start).total_seconds()) for t in stamp.clock.values()
    ]
    return "right" if min(errors) <= (59 if stamp.to_the_minute else 2) else "WRONG"


def main(folder):
    cv2.setNumThreads(1)
    scenes, random, counts = [], np.random.default_rng(14), Counter()
    for row in csv.DictReader((folder / "truth.csv").read_text().splitlines()):
        info, before = probe(folder / row["video"]), time.process_time()
        stamp = read_stamp(info)
        print(
            row["video"], row["clock"], dict(stamp.clock), f"{time.process_time() - before:.3f} s"
        )
        if not row["clock"] and row["video"][-6:-4] != "12":  # Its clock is white on white.
            scenes.append(cv2.resize(next(Decoder(info).images([0]))[1], (1280, 720)))
    with tempfile.TemporaryDirectory() as scratch:
        for layout, ground in [(layout, ground) for layout in LAYOUTS for ground in GROUNDS] * 3:
            start = datetime(2012, 1, 1) + timedelta(seconds=int(random.integers(4e8)))
            path = Path(scratch, f"{counts.total()}.mp4")
            film(path, scenes[random.integers(len(scenes))], start, layout, ground, random)
            counts[ground, found := verdict(stamp := read_stamp(probe(path)), start)] += 1
            if found != "right":
                print(found, ground, start.strftime(layout), stamp)
    print(sorted(counts.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
