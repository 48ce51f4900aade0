"""Small files in other tools' formats of labels."""

import json
from xml.sax.saxutils import escape

from support.labels import write


def write_eaf(path, video, origin=0, more="", **tiers):
    """Each tier is a list of a value, a start and an end in milliseconds."""
    slots, body, count = "", "", 0
    for name, annotations in tiers.items():
        body += f'<TIER LINGUISTIC_TYPE_REF="plain" TIER_ID="{name}">'
        for value, *times in annotations:
            count += 1
            for side, time in zip("se", times, strict=True):
                known = "" if time is None else f'TIME_VALUE="{time}"'
                slots += f'<TIME_SLOT TIME_SLOT_ID="{side}{count}" {known}/>'
            body += (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{count}" '
                f'TIME_SLOT_REF1="s{count}" TIME_SLOT_REF2="e{count}"><ANNOTATION_VALUE>'
                f"{escape(value)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body += "</TIER>"
    return write(
        path,
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT><HEADER>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/study/sound.wav" MIME_TYPE="audio/x-wav"/>'
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/study/{video}" MIME_TYPE="video/mp4" '
        f'RELATIVE_MEDIA_URL="./{video}" TIME_ORIGIN="{origin}"/></HEADER>'
        f"<TIME_ORDER>{slots}</TIME_ORDER>{body}{more}</ANNOTATION_DOCUMENT>",
    )


def cvat_box(frame, left=2, outside=0, **attributes):
    inner = "".join(f'<attribute name="{k}">{v}</attribute>' for k, v in attributes.items())
    return (
        f'<box frame="{frame}" outside="{outside}" xtl="{left}" ytl="2" xbr="{left + 8}" '
        f'ybr="10">{inner}</box>'
    )


def write_cvat(path, *tracks, meta=""):
    body = (f'<track id="{n}" label="ape">{"".join(each)}</track>' for n, each in enumerate(tracks))
    return write(path, f"<annotations><meta>{meta}</meta>{''.join(body)}</annotations>")


def write_package(folder, media, observations):
    """Rows of `mediaID,deploymentID,timestamp,filePath` and of the observations' columns."""
    tables = {
        "deployments": ["deploymentID,locationID", "d1,pool", "d2,pool"],
        "media": ["mediaID,deploymentID,timestamp,filePath", *media],
        "observations": [
            "deploymentID,mediaID,eventStart,eventEnd,behavior,classificationMethod",
            *observations,
        ],
    }
    for name, rows in tables.items():
        write(folder / f"{name}.csv", "\n".join(rows))
    resources = [{"name": name, "path": f"{name}.csv"} for name in tables]
    write(folder / "datapackage.json", json.dumps({"resources": resources}))
    return folder


def sample_of(reader, folder, video):
    """A labelled copy of this video in the reader's format."""
    folder.mkdir()
    (folder / "a.mp4").write_bytes(video.read_bytes())
    now = "2025-01-01T08:00:00Z"
    return {
        "elan": lambda: write_eaf(folder / "a.eaf", "a.mp4", Gesture=[("reach", 0, 500)]),
        "cvat": lambda: write_cvat(folder / "a.xml", [cvat_box(0, behaviour="sit")]),
        "mmaction": lambda: write(folder / "list.txt", "a.mp4 0"),
        "camtrap-dp": lambda: (
            write_package(folder, [f"m,d1,{now},a.mp4"], [f"d1,m,{now},{now},sit,human"])
            / "datapackage.json"
        ),
    }[reader]()
