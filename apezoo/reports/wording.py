"""The colours and words that the page, the overlays and the exports share."""

from colorsys import hls_to_rgb

from apezoo.results.findings import Results
from apezoo.results.model_description import ModelDescription
from apezoo.video.tracks import Track

# The first seven are Okabe and Ito's, which stay apart under colour blindness.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e3d326", "#6a4c9c"),
    *("#8c5a3c", "#9bc53d", "#a3214f", "#1b5e55", "#f4a6a0", "#b3a2e0", "#76760f", "#7fd8c4"),
    *("#23346b", "#c9a978"),
)


def colour_of(place: int) -> str:
    """The colour of the behaviour at this place in the ethogram."""
    if place < len(_COLOURS):
        return _COLOURS[place]
    shades = hls_to_rgb(place * 0.382 % 1, 0.35 + 0.12 * (place % 3), 0.55)
    return "#" + bytes(round(255 * shade) for shade in shades).hex()


def evidence_for(track: Track) -> str:
    """What a track's source called it, which says nothing sure about the species."""
    if track.confidence is None:
        return f"marked as {track.category}" if track.category else ""
    return f"detector: {track.category or 'object'} {track.confidence:.2f}"


def caveat(model: ModelDescription) -> str:
    """`model.notice` in a few words."""
    if model.generated:
        return "trained on generated footage"
    return {"zero-shot": "zero-shot: a first pass", "untrained": "untrained"}.get(model.status, "")


def caveats(results: Results) -> list[str]:
    """What a reader must know before trusting the labels."""
    model = results.model
    scores = "Scores are not calibrated: they rank clips, and are not chances of being right."
    return list(
        filter(None, (results.unfinished, model.notice, "" if model.calibrated else scores))
    )
