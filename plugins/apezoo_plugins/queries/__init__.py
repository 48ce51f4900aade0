"""The built-in query initialisers, and the command that tunes BERT for them."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_QUERIES = {
    "bert": ("bert:BertQueries", "BERT's embedding of names or descriptions"),
    "random": ("noise:RandomQueries", "Noise: the control for text queries"),
    "xclip": ("xclip_prompts:XClipQueries", "X-CLIP's embedding of the ethogram"),
}
_LICENCES = {
    "bert": dict.fromkeys(
        ("google-bert/bert-base-uncased", "google/bert_uncased_L-2_H-128_A-2"), "apache-2.0"
    ),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, (target, summary) in _QUERIES.items():
        yield Component(
            "queries", name, f"{__name__}.{target}", summary, licences=_LICENCES.get(name)
        )
    yield Component(
        "commands",
        "tune-bert",
        f"{__name__}.tune_bert_command:command",
        "Fine-tune BERT on your text",
    )
