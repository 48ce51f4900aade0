"""A small survey's results, for the writers' tests."""

from support.results import describe, failed, scored, store, sure_of, walker


def survey(folder):
    """Two animals at one camera, a blank of the same name at another, and a broken file."""
    root, model = folder / "videos", describe()
    brief = walker("Jiré", 11, 13, box=(40, 20, 70, 40), category="", confidence=None)
    timelines = [(walker("1", 0, 39, step=1), sure_of(0, 1)), (brief, sure_of(2))]
    videos = [
        scored(root, "north/IMG_0001.AVI", model, timelines),
        scored(root, "south/IMG_0001.AVI", model, []),
        failed(root, "broken.mp4"),
    ]
    return store(folder / "results", root, model, videos)
