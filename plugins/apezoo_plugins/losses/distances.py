"""Distances between every two embeddings of a batch, [B, B] in float32."""

import torch
from torch import Tensor


def squared(embeddings: Tensor) -> Tensor:
    points = embeddings.float()
    # Apple GPUs lack cdist's gradient in some supported versions of torch.
    points = points.cpu() if points.is_mps else points
    # The matrix-product shortcut loses small distances, which a reciprocal then magnifies.
    exact = torch.cdist(points, points, compute_mode="donot_use_mm_for_euclid_dist")
    return exact.square().to(embeddings.device)


def euclidean(embeddings: Tensor) -> Tensor:
    # The root has an infinite slope at zero.
    return (squared(embeddings) + 1e-12).sqrt()


DISTANCES = {"euclidean": euclidean, "squared": squared}
