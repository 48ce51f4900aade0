"""The built-in queries."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "queries",
        "bert",
        f"{__name__}.bert:BertQueries",
        "BERT's embedding of names or descriptions",
    )
    yield Component(
        "queries",
        "random",
        f"{__name__}.noise:RandomQueries",
        "Noise: the control for text queries",
    )
    yield Component(
        "queries", "xclip", f"{__name__}.xclip:XClipQueries", "X-CLIP's embedding of the ethogram"
    )
