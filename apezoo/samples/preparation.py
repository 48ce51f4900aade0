"""From labels to datasets of cached windows, in the same steps for training and evaluation."""

from collections.abc import Mapping, Sequence

from apezoo.config.recipe import Augmentation
from apezoo.config.sampling import Sampling
from apezoo.console import say
from apezoo.labels.annotations import Annotations, Split
from apezoo.labels.label_files import require_usable
from apezoo.labels.scenes import survey
from apezoo.labels.splits import Surveyor, assign_splits
from apezoo.model import processes
from apezoo.model.recogniser import Recogniser
from apezoo.samples.input_cache import Inputs, Mapper
from apezoo.samples.labelled_windows import (
    Footage,
    apply_focus,
    plan_split,
    probe_videos,
    usual_rate,
)
from apezoo.samples.window_dataset import WindowDataset

Footages = Mapping[Split, list[Footage]]


def split_usable(annotations: Annotations, surveyor: Surveyor = survey) -> None:
    """Splitting can find faults of its own, so the data is checked before and after it."""
    require_usable(annotations)
    for remark in assign_splits(annotations, surveyor):
        say(remark)
    require_usable(annotations)


def plan_windows(
    annotations: Annotations, sampling: Sampling, splits: Sequence[Split]
) -> tuple[Footages, Sampling]:
    """Each split's windows, and their sampling: by default at the training videos' rate."""
    infos = probe_videos(annotations, splits)
    if sampling.frame_rate is None and "train" in splits:
        training = (info for n, info in infos.items() if annotations.videos[n].split == "train")
        sampling = sampling.model_copy(update={"frame_rate": usual_rate(training)})
    return {split: plan_split(annotations, infos, sampling, split) for split in splits}, sampling


def cached_datasets(
    recogniser: Recogniser,
    footages: Footages,
    augment: Augmentation | None = None,
    mapper: Mapper = map,
) -> tuple[dict[Split, WindowDataset], list[str]]:
    """Fill the cache. Returns each split's dataset, and notes on what the extractors missed."""
    apply_focus([each for split in footages.values() for each in split], recogniser.spec.sampling)
    inputs, mirror = Inputs(recogniser), bool(augment and augment.mirror)
    jobs = {
        split: [inputs.of(footage, mirror=mirror and split == "train") for footage in members]
        for split, members in footages.items()
    }
    everything = [job for each in jobs.values() for job in each]
    if augment is not None:
        # Under torchrun, only training has every process take part.
        inputs.fill(everything[processes.rank() :: processes.count()], mapper)
        processes.wait()
    # Machines that share no disk each need the rest too.
    inputs.fill(everything, mapper)
    datasets = {
        split: WindowDataset(each, inputs.extractors, recogniser.labels.names, augment)
        for split, each in jobs.items()
    }
    return datasets, inputs.faults(everything)
