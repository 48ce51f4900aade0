"""Label files and stand-in videos for the readers' tests."""

import json

import numpy as np

from support.tiny import write_video


def touch(folder, *names):
    """Files that can be found, and differ from each other, but hold no video."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, encoding="utf-8")


def film(path, seconds, shade=0):
    """A real video at 10 frames a second, 32 wide and 16 high."""
    return write_video(path, [np.full((16, 32, 3), shade, np.uint8)] * round(seconds * 10), 10)


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def write_workbook(path, merge=None, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(path)
    return path


def rows_of(annotations):
    return [(item.video, item.behaviours, item.seconds) for item in annotations.items]


def messages(annotations, fatal):
    return " ".join(problem.message for problem in annotations.problems if problem.fatal == fatal)


def observation(lengths, events, offset=0, **more):
    """`lengths` maps each file of the playlist to its seconds."""
    return {
        "type": "MEDIA",
        "file": {"1": list(lengths), "2": []},
        "time offset": offset,
        "media_info": {"length": lengths},
        "events": [
            [time, subject, code, "".join(modifiers), "a comment"]
            for time, subject, code, *modifiers in events
        ],
    } | more


def write_project(path, **observations):
    sets = {"0": {"name": "Food", "values": []}, "1": {"name": "Hand", "values": []}}
    behaviours = [
        {"code": "Groom", "type": "State event", "description": "Picks through hair."},
        {"code": "Feed", "type": "State event", "description": "", "modifiers": sets},
        {"code": "Hoot", "type": "Point event", "description": "Calls.", "modifiers": ""},
    ]
    project = {"behaviors_conf": dict(enumerate(behaviours)), "observations": observations}
    return write(path, json.dumps(project))
