"""Which camera a video came from."""

import re

from apezoo.ethogram import label_key

CARD_FOLDER = re.compile(r"dcim|\d{3}[a-z_][a-z0-9_]{4}|\.\.|")


def camera_of(video: str) -> str:
    """A video's folder, without those that a camera makes on its card; "." for the top."""
    folders = video.split("/")[:-1]
    while folders and CARD_FOLDER.fullmatch(label_key(folders[-1])):
        folders.pop()
    return "/".join(folders) or "."
