"""From labels to datasets of cached windows, in the same steps for training and evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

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

# Fewer test cameras than this give an interval too wide to be of use.
FEW_CAMERAS = 4

Footages = Mapping[Split, list[Footage]]


def split_usable(annotations: Annotations, surveyor: Surveyor = survey) -> None:
    """Splitting can find faults of its own, so the data is checked before and after it."""
    require_usable(annotations)
    for remark in assign_splits(annotations, surveyor):
        say(remark)
    require_usable(annotations)


def split_for_folds(annotations: Annotations, may_pool: bool) -> tuple[Annotations, bool]:
    """For a fit that makes its own folds, and so needs no validation split but a given one.

    Also whether all the videos were pooled for training, to be scored by cross-validation.
    """
    require_usable(annotations)
    remarks = assign_splits(annotations)
    require_usable(annotations)
    videos = {name: replace(video) for name, video in annotations.videos.items()}
    given, scenes = annotations.splits_given, {video.scene for video in videos.values()}
    spared = {video.scene for video in videos.values() if video.split != "train"}
    tested = {video.scene for video in videos.values() if video.split == "test"}
    pooled = may_pool and given <= {"train"} and len(scenes) > 1 and bool(spared)
    pooled = pooled and len(tested) < FEW_CAMERAS
    for video in videos.values():
        if pooled or (video.split == "validation" and "validation" not in given):
            video.split = "train"
    if pooled:
        remarks = [
            f"Each of the {len(scenes)} cameras or scenes is scored by a model that was fitted "
            "without it, and the saved model learns from them all."
        ]
    elif "validation" not in given:
        remarks = [remark for remark in remarks if "validation split" not in remark]
        remarks += [] if given else ["This recipe learns from the validation videos too."]
    for remark in remarks:
        say(remark)
    return replace(annotations, videos=videos), pooled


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
