"""Running a recogniser over labelled windows. Under torchrun each is scored by one process."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor
from torch.utils.data import DataLoader

from apezoo.console import progress
from apezoo.evaluation.scored import Scored
from apezoo.interfaces import Labels
from apezoo.model import processes
from apezoo.model.recogniser import Recogniser
from apezoo.samples.labelled_windows import Footage
from apezoo.samples.sample_layout import Layout, means
from apezoo.samples.window_dataset import WindowDataset


class Answers(NamedTuple):
    scores: np.ndarray
    logit_scores: np.ndarray
    embeddings: np.ndarray


@torch.no_grad()
def answer(recogniser: Recogniser, inputs: Mapping[str, Tensor], *, score: bool = True) -> Answers:
    output = recogniser(inputs)
    by_logits = recogniser.head.logit_scores(output)
    scores = recogniser.head.scores(output) if score else by_logits
    return Answers(*(each.float().cpu().numpy() for each in (scores, by_logits, output.embedding)))


def joined(parts: Sequence[Answers], order: Sequence[int]) -> Answers:
    """Batches of answers as one, where `order` says which window each row was."""
    rows = np.argsort(order)
    return Answers(*(np.concatenate(column)[rows] for column in zip(*parts, strict=True)))


def answer_all(recogniser: Recogniser, windows: WindowDataset, *, score: bool = True) -> Answers:
    mine = list(range(processes.rank(), len(windows), processes.count()))
    # Its own generator, since a loader otherwise draws from the one that training uses.
    loader = DataLoader(windows, recogniser.batch_size, sampler=mine, generator=torch.Generator())
    was_training = recogniser.training
    recogniser.eval()
    batches = progress(loader, "Scoring", leave=False)
    parts = [answer(recogniser, batch["inputs"], score=score) for batch in batches]
    recogniser.train(was_training)
    everyone = [(mine, parts)] * processes.count()
    if processes.count() > 1:
        dist.all_gather_object(everyone, (mine, parts))
    order = [index for indices, _ in everyone for index in indices]
    return joined([part for _, answers in everyone for part in answers], order)


def fill_gallery(recogniser: Recogniser, training: WindowDataset) -> None:
    if recogniser.head.has_gallery:
        embeddings = answer_all(recogniser, training, score=False).embeddings
        device = recogniser.compute.device
        recogniser.head.fill_gallery(
            torch.from_numpy(embeddings).to(device), torch.from_numpy(training.targets).to(device)
        )


def sample_starts(footages: Sequence[Footage]) -> np.ndarray:
    """Each sample's first window."""
    return Layout.of(footages).firsts


def score(
    recogniser: Recogniser, windows: WindowDataset, *, trained_classifier: bool = True
) -> Scored:
    layout = Layout.of([job.footage for job in windows.jobs])
    answers = answer_all(recogniser, windows)
    scored = by_sample(recogniser.labels, layout, windows.targets, answers.scores)
    two_answers = recogniser.head.has_gallery and trained_classifier
    return replace(
        scored,
        embeddings=means(answers.embeddings, layout.sample),
        logit_scores=layout.pooled(answers.logit_scores) if two_answers else None,
    )


def by_sample(labels: Labels, layout: Layout, targets: np.ndarray, scores: np.ndarray) -> Scored:
    """From each window's targets and scores. The scores stand in for embeddings."""
    pooled, firsts = layout.pooled(scores), layout.firsts
    if not labels.multi_label:
        pooled = pooled / pooled.sum(1, keepdims=True)
    videos = layout.video[firsts]
    return Scored(labels.names, labels.multi_label, targets[firsts], pooled, videos, pooled)
