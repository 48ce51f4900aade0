"""Resuming a run that a released version began, with the split and the recipe that it had."""

import re
from pathlib import Path

from apezoo.config.recipe_files import RecipeSource
from apezoo.ethogram import label_key
from apezoo.files.yaml_files import read_yaml
from apezoo.labels.annotations import Annotations
from apezoo.labels.camera_folders import camera_folders
from apezoo.labels.copies import copies
from apezoo.labels.scenes import Survey

_CARD_FOLDER = re.compile(r"dcim|\d{3}[a-z_][a-z0-9_]{4}|\.\.|")


def released_survey(annotations: Annotations) -> Survey:
    """It looked at no pictures, and took visits' folders for cameras."""
    return Survey(camera_folders(annotations, _folders), copies(annotations.videos.values()))


def _folders(video: str) -> str:
    folders = video.split("/")[:-1]
    return "/".join(name for name in folders if not _CARD_FOLDER.fullmatch(label_key(name)))


def released_recipe(asked: RecipeSource, written: Path) -> RecipeSource:
    """A zoo recipe may have changed since, so its name stands for the run's own copy."""
    settings = read_yaml(written, "recipe")
    return settings if asked == settings.get("name") else asked
