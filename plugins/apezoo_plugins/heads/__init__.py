"""The built-in heads."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "heads", "attentive", f"{__name__}.attentive:Attentive", "PriVi's small attentive probe"
    )
    yield Component(
        "heads",
        "query-decoder",
        f"{__name__}.query_decoder:QueryDecoder",
        "ChimpVLM's decoder of behaviour queries",
    )
    yield Component(
        "heads",
        "vlm-concat",
        f"{__name__}.vlm_concat:VlmConcat",
        "Video and text features, concatenated",
    )
    yield Component(
        "heads",
        "xclip",
        f"{__name__}.xclip_head:XClipHead",
        "X-CLIP's similarity of video and text",
    )
    yield Component("heads", "linear", f"{__name__}.linear:LinearHead", "One linear layer")
    yield Component(
        "heads", "knn", f"{__name__}.knn:KnnHead", "The vote of the nearest training windows"
    )
    yield Component("heads", "lstm", f"{__name__}.lstm:LstmHead", "An LSTM over time")
