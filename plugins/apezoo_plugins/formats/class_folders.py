"""A folder of videos for each class, perhaps inside train, val and test folders."""

from apezoo import Annotations, Reader
from apezoo.plugin_api import DataError, Item, Source, Video, some, split_named, tidy_name, walk


class ClassFolders(Reader):
    priority = -20

    def recognises(self, source: Source) -> bool:
        return source.path.is_dir() and any("/" in name for name in walk(source.path))

    def read(self, source: Source) -> Annotations:
        videos, items, loose = {}, [], []
        for file in walk(source.path):
            name = tidy_name(file)
            folders = name.split("/")[:-1]
            # Both train/walking and walking/train are in use.
            split = next(filter(None, map(split_named, folders[:2])), None)
            if label := next((folder for folder in folders if not split_named(folder)), None):
                videos[name] = Video(name, source.path / file, split=split)
                items.append(Item(name, (label,)))
            else:
                loose.append(name)
        annotations = Annotations(videos, items)
        if len(annotations.labels) < 2:
            raise DataError(
                f"{source.path} has no labels table, and fewer than two class folders "
                f"({some(annotations.labels) or 'none'}); give the table, or the folder that "
                "holds a folder for each behaviour."
            )
        if loose:
            source.note(f"Videos outside any class folder are left out: {some(loose, 3)}.")
        return annotations
