"""The built-in formats."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

READERS = [
    (
        "table",
        "table.labels_table:LabelsTable",
        "A CSV, TSV or xlsx table of videos and behaviours",
    ),
    ("review", "table.review_table:ReviewTable", "Corrections downloaded from the review page"),
    ("class-folders", "class_folders:ClassFolders", "A folder of videos for each behaviour"),
    ("boris", "boris.boris_reader:Boris", "BORIS projects, and tabular or aggregated exports"),
    ("elan", "elan.elan_reader:Elan", "ELAN's .eaf files, and its tab-delimited exports"),
    ("cvat", "cvat.cvat_reader:Cvat", "CVAT's XML for video, with behaviours as attributes"),
    ("camtrap-dp", "camtrap.camtrap_reader:Camtrap", "The observations in a Camtrap DP package"),
    ("mmaction", "mmaction_lists:MMActionLists", "MMAction2's lists of videos and class numbers"),
    (
        "panaf20k",
        "panaf.panaf20k:PanAf20K",
        "Rows of a video and a vector of 0 and 1, with no header",
    ),
    ("panaf500", "panaf.panaf500:PanAf500", "Boxes and behaviours by frame, in PanAf500's layout"),
]
BOXES = [
    ("cvat", "cvat.cvat_boxes:CvatBoxes", "CVAT's XML for video, or a folder of such files"),
    (
        "megadetector",
        "megadetector.megadetector_boxes:MegaDetectorBoxes",
        "MegaDetector's JSON for videos",
    ),
    ("mot", "mot.mot_boxes:MotBoxes", "A MOT text file, or a folder with one for each video"),
    ("panaf", "panaf.panaf_boxes:PanAfBoxes", "A PanAf500 annotation file, or a folder of them"),
]
WRITERS = [
    (
        "boris",
        "boris.boris_writer:BorisWriter",
        "A BORIS project, to check and correct the bouts in",
    ),
    (
        "megadetector",
        "megadetector.megadetector_writer:MegaDetectorWriter",
        "MegaDetector JSON, for Timelapse",
    ),
    (
        "camtrap-dp",
        "camtrap.camtrap_writer:CamtrapWriter",
        "Observations added to a Camtrap DP package",
    ),
    ("elan", "elan.elan_writer:ElanWriter", "An ELAN file of bouts for each video"),
    ("mot", "mot.mot_writer:MotWriter", "A MOT file of tracks for each video"),
]


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, target, summary in READERS:
        yield Component("readers", name, f"{__name__}.{target}", summary)
    for name, target, summary in BOXES:
        yield Component("boxes", name, f"{__name__}.{target}", summary)
    for name, target, summary in WRITERS:
        yield Component("writers", name, f"{__name__}.{target}", summary)
