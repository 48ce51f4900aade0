"""The built-in losses."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_LOSSES = {
    "ce": ("classification:CrossEntropy", "Cross-entropy; binary on multi-label data"),
    "bce": ("classification:BinaryCrossEntropy", "Binary cross-entropy, a yes or no per class"),
    "focal": ("classification:Focal", "Cross-entropy that discounts easy samples"),
    "la": ("long_tail:LogitAdjusted", "Cross-entropy on logits shifted by the class priors"),
    "cb": ("long_tail:ClassBalanced", "Sigmoid focal loss, weighted towards rare classes"),
    "wb": ("long_tail:WeightBalanced", "cb, with a cap on the norm of each classifier row"),
    "triplet": ("triplet:Triplet", "Keeps other classes a margin further away than one's own"),
    "reciprocal-triplet": ("triplet:ReciprocalTriplet", "A triplet loss that needs no margin"),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, (target, summary) in _LOSSES.items():
        yield Component("losses", name, f"{__name__}.{target}", summary)
