"""The built-in heads."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_HEADS = {
    "attentive": ("attentive:Attentive", "PriVi's small attentive probe"),
    "query-decoder": ("query_decoder:QueryDecoder", "ChimpVLM's decoder of behaviour queries"),
    "vlm-concat": ("vlm_concat:VlmConcat", "Video and text features, concatenated"),
    "xclip": ("xclip_head:XClipHead", "X-CLIP's similarity of video and text"),
    "linear": ("linear:LinearHead", "One linear layer"),
    "knn": ("knn:KnnHead", "The vote of the nearest training windows"),
    "lstm": ("lstm:LstmHead", "An LSTM over time"),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, (target, summary) in _HEADS.items():
        yield Component("heads", name, f"{__name__}.{target}", summary)
