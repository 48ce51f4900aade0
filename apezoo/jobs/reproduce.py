"""`apezoo reproduce`: from a zoo name to its weights. Every stage keeps what it has finished."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from apezoo.config.recipe import MACHINE_SETTINGS, Recipe
from apezoo.config.recipe_files import Overrides, load_recipe, parse_overrides
from apezoo.console import say
from apezoo.errors import ConfigError, did_you_mean
from apezoo.jobs.estimate import Trial, Workload
from apezoo.labels import panaf_deposit
from apezoo.labels.annotations import SPLITS, Annotations
from apezoo.labels.label_files import read_annotations
from apezoo.model.compute import choose_compute
from apezoo.model.starting_weights import corpus_option
from apezoo.storage import digest, home_dir, write_text
from apezoo.training.plan import plan
from apezoo.training.run_folder import RunFolder
from apezoo.training.train import train
from apezoo.zoo import catalogue, hub
from apezoo.zoo.build import origin
from apezoo.zoo.cards import PUBLIC_DATA, making_command, zoo_card
from apezoo.zoo.model import Model
from apezoo.zoo.publication import Publication

# It is described as about 20,000 videos, and its release's exact count is unconfirmed.
PANAF20K_VIDEOS = 19_000


@dataclass(frozen=True)
class Reproduction:
    model: Model
    folder: Path
    """The saved model."""
    shortfall: str | None
    """Why it does not answer to the zoo name."""
    publication: Publication | None = None
    pinned_in: Path | None = None


def reproduce(
    name: str,
    *,
    data: Path | None = None,
    videos: Path | None = None,
    out: Path | None = None,
    corpus: Path | None = None,
    overrides: Overrides = (),
    mirror: str | None = None,
    publish: str | None = None,
    public: bool = False,
    pin: bool = False,
    proceed: Callable[[], bool] = lambda: True,
) -> Reproduction | None:
    """`proceed` is asked once, after the estimate; if it says no, nothing is done."""
    recipe = _recipe(name, overrides, corpus)
    if data is None and recipe.ethogram != "panaf500":
        raise ConfigError(f"'{name}' needs PanAf20K, which is fetched by hand; give it as --data.")
    if publish:
        hub.check_repository(publish.removeprefix("hf://"))
    elif pin or public:
        raise ConfigError(f"--{'pin' if pin else 'public'} needs --publish OWNER/REPO; add that.")
    settings = recipe.resolved()
    if settings.queries:
        settings.queries.build("queries")  # It refuses options that contradict each other.
    made = origin(settings)
    shortfall = "the recipe was changed" if made.modified or made.recipe != name else None
    _announce(name, shortfall, pin)
    compute = choose_compute(recipe.train.device, recipe.train.precision)
    source = (data or panaf_deposit.default_folder()).expanduser().resolve()
    key = digest(settings.model_dump(exclude={"train": MACHINE_SETTINGS}), source)
    folder = RunFolder(out.expanduser() if out else home_dir("runs", f"{name}-{key[:8]}"))
    folder.check(resume=True, overwrite=False)

    trial = None
    if data is None and not panaf_deposit.is_downloaded(source):
        say(panaf_deposit.TERMS)
        trial = Trial(settings, compute)
        say(trial.estimate(Workload.of_panaf500(settings), folder.path))
        if not proceed():
            return None
        panaf_deposit.download_panaf500(source, mirror)
    annotations = read_annotations(source, ethogram=recipe.ethogram, videos=videos)
    if shortfall is None:
        shortfall = _missing_from(annotations, recipe.ethogram)
        _announce(name, shortfall, pin)
    if folder.finished:
        say("Nothing is left to extract or train.")
    else:
        work = Workload.of(plan(recipe, annotations, None, {}))
        say((trial or Trial(settings, compute)).estimate(work, folder.path))
        # Planning has said these, and training plans again.
        annotations.problems, annotations.split_remarks = [], []
    if trial is None and not proceed():
        return None
    del trial

    model = train(recipe, annotations, folder.path, resume=True)
    if os.environ.get("RANK", "0") != "0":
        return None
    if shortfall is None:
        _adopt(name, model, folder)
    publication = model.push_to_hub(publish, private=not public) if publish else None
    card = _pin(name, publication) if pin and publication else None
    return Reproduction(model, folder.model, shortfall, publication, card)


def _recipe(name: str, overrides: Overrides, corpus: Path | None) -> Recipe:
    if name not in (names := catalogue.list_models()):
        raise ConfigError(f"'{name}' is no zoo name; {did_you_mean(name, names)}")
    published = load_recipe(name)
    if published.zero_shot:
        raise ConfigError(f"'{name}' is zero-shot, so it needs no training; use it as it is.")
    if published.ethogram not in PUBLIC_DATA:
        raise ConfigError(f"'{name}' has no public data set; run `{making_command(published)}`.")
    changes = parse_overrides(overrides)
    if corpus is not None:
        queries = load_recipe(name, changes).queries
        if not (option := corpus_option(queries.type if queries else None)):
            raise ConfigError(f"'{name}' fine-tunes no text model; leave --corpus out.")
        changes[f"queries.{option}"] = str(corpus)
    return load_recipe(name, changes)


def _missing_from(annotations: Annotations, wanted: str) -> str | None:
    """What keeps this from being the whole public data set, with its own split."""
    if annotations.source != wanted:
        return f"the data is not {wanted}"
    counts = Counter(video.split for video in annotations.videos.values())
    if None in counts or not all(counts[split] for split in SPLITS):
        return f"the data lacks {wanted}'s own train, validation and test split"
    whole = (
        counts == panaf_deposit.VIDEOS
        if wanted == "panaf500"
        else counts.total() >= PANAF20K_VIDEOS
    )
    sizes = ", ".join(f"{counts[split]} {split}" for split in SPLITS)
    return None if whole else f"the data is not the whole of {wanted} ({sizes})"


def _announce(name: str, shortfall: str | None, pin: bool) -> None:
    if shortfall and pin:
        raise ConfigError(
            f"Only an unmodified, full run may be pinned, and {shortfall}; leave --pin out."
        )
    if shortfall:
        say(f"This run will not answer to the name '{name}', as {shortfall}.")


def _adopt(name: str, model: Model, folder: RunFolder) -> None:
    made = model.manifest.provenance
    if not made.reproduction:
        made = made.model_copy(update={"reproduction": True})
        model.manifest = model.manifest.model_copy(update={"provenance": made})
        # Which also drops the card, so that it is written afresh.
        model.take_plots(folder.path)
        model.save(folder.model)
    model.save(catalogue.reproduced_folder(name))


def _pin(name: str, publication: Publication) -> Path:
    assert publication.commit
    path = catalogue.card_path(name)
    write_text(path, zoo_card(name, catalogue.Pin(publication.repo, publication.commit)))
    return path
