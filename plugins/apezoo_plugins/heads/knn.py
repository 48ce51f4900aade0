from typing import Any

import torch
from torch import Tensor

from apezoo.config.options import Count
from apezoo.interfaces import Labels, Output
from apezoo.plugin_api import WeightsError
from apezoo_plugins.heads.linear import LinearHead

# Far less than one vote.
TIE_BREAK = 1e-4


class KnnHead(LinearHead):
    """Answers by the vote of the `k` nearest training windows; ties go to the nearest.

    Its logits serve the losses, and are scored beside the vote.
    """

    has_gallery = True
    gallery: Tensor
    gallery_targets: Tensor

    def __init__(self, dim: int, labels: Labels, *, k: Count = 9) -> None:
        super().__init__(dim, labels)
        self.k = k
        self.register_buffer("gallery", torch.zeros(0, dim))
        self.register_buffer("gallery_targets", torch.zeros(0, len(labels.names)))

    def fill_gallery(self, embeddings: Tensor, targets: Tensor) -> None:
        self.gallery, self.gallery_targets = embeddings.float().clone(), targets.float().clone()

    def scores(self, output: Output) -> Tensor:
        if not len(self.gallery):
            raise WeightsError("This k-NN head has no gallery yet; train the model first.")
        distances = torch.cdist(output.embedding.float(), self.gallery)
        k = min(self.k, len(self.gallery))
        voters = self.gallery_targets[distances.topk(k, largest=False).indices]
        votes = voters.mean(1)
        if self.labels.multi_label:
            return votes
        nearness = torch.linspace(1, 1 / k, k, device=votes.device)[:, None]
        votes = votes + TIE_BREAK * (voters * nearness).amax(1)
        return votes / votes.sum(-1, keepdim=True)

    def _load_from_state_dict(self, *arguments: Any, **named: Any) -> None:
        state, prefix = arguments[:2]
        # The gallery has as many rows as were saved.
        gallery, targets = state.get(f"{prefix}gallery"), state.get(f"{prefix}gallery_targets")
        if gallery is not None and targets is not None:
            self.gallery = self.gallery.new_empty(len(gallery), self.gallery.shape[1])
            self.gallery_targets = self.gallery.new_empty(len(gallery), len(self.labels.names))
        super()._load_from_state_dict(*arguments, **named)
