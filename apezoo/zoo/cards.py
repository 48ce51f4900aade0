"""Model cards, from one template: those of saved models, and those of the zoo's names."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import yaml
from markupsafe import Markup

from apezoo import registry
from apezoo.config.recipe import Recipe
from apezoo.config.recipe_files import load_recipe
from apezoo.errors import ModelFormatError
from apezoo.evaluation.summary import TITLES
from apezoo.files.yaml_files import read_yaml
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.recogniser import Recogniser
from apezoo.storage import packaged
from apezoo.zoo import licences
from apezoo.zoo.build import describe, labels_of, origin, started_from
from apezoo.zoo.catalogue import PIN_KEY, REPOSITORY, Pin
from apezoo.zoo.limits import outline
from apezoo.zoo.manifest import Manifest, Provenance
from apezoo.zoo.model_folder import PLOTS

PUBLIC_DATA = ("panaf500", "panaf20k")
# What Markdown, HTML or the Hub's maths could act on, and what would make a bare link.
_ACTIVE = re.compile(r"[\\`*\[\]<>&|~$#{}@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.I)


def as_text(value: object) -> str:
    """One line that Markdown shows just as it is. A line of the template never starts with it."""
    if isinstance(value, Markup):
        return value
    words = " ".join(str(value).split())
    visible = "".join(c for c in words if unicodedata.category(c) not in ("Cc", "Cs"))
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", visible)


def making_command(recipe: Recipe) -> str:
    if recipe.ethogram not in PUBLIC_DATA:
        return f"apezoo train {recipe.name} --data DATA --out DIR"
    data = " --data DATA" if recipe.ethogram == "panaf20k" else ""
    return f"apezoo reproduce {recipe.name}{data}"


def model_card(recogniser: Recogniser, manifest: Manifest, papers: Collection[str] = ()) -> str:
    """For saved weights. `papers` names the plots that will lie beside it."""
    try:
        return _render(
            recogniser,
            manifest,
            source="path/to/this/folder",
            measured=manifest.metrics and _measured(manifest.metrics),
            plots={path: caption for path, caption in PLOTS.items() if path in papers},
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelFormatError(
            "The model's metrics are damaged, so its card cannot be written; get the model again."
        ) from error


def zoo_card(name: str, pin: Pin | None = None) -> str:
    """For a zoo name: what `apezoo reproduce` would make. Nothing is downloaded."""
    recipe = load_recipe(name).resolved()
    ethogram = load_ethogram(recipe.ethogram)
    recogniser = outline(recipe.spec, labels_of(ethogram))
    text_models = recipe.queries.build("queries").sources if recipe.queries else []
    planned = started_from(recipe, origin(recipe), text_models).model_copy(
        update={
            "status": "zero-shot" if recipe.zero_shot else "trained",
            "data": recipe.ethogram if recipe.ethogram in PUBLIC_DATA else "",
            "losses": recipe.losses,
            "train": recipe.train.model_dump(),
        }
    )
    manifest = describe(recogniser, ethogram, planned, on_crops=not recipe.sampling.spread)
    command = making_command(recipe)
    return _render(recogniser, manifest, zoo=True, source=name, pin=pin, command=command)


@cache
def papers() -> dict[str, Any]:
    return read_yaml(packaged("model_cards") / "papers.yaml", "list of papers")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        finalize=as_text, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["join"] = lambda cells, gap: Markup(gap.join(map(as_text, cells)))
    return environment.from_string((files(__package__) / "card.md.jinja").read_text("utf-8"))


def _render(recogniser: Recogniser, manifest: Manifest, **particular: Any) -> str:
    made = manifest.provenance
    known = {model.name: model for model in registry.components("models")}
    paper = papers()["models"].get(made.recipe, {})
    cited = [
        *paper.get("cite", ()),
        *(["panaf"] if licences.NCGL in made.licences.values() else []),
    ]
    inputs = {name: licences.strictest([key]) for name, key in made.licences.items()}
    licence = licences.strictest([manifest.licence])
    count = sum(parameter.numel() for parameter in recogniser.parameters())
    return _template().render(
        metadata=_metadata(manifest, licence, particular.get("pin")),
        manifest=manifest,
        made=made,
        title=made.recipe + " (modified)" * made.modified
        if made.recipe in known
        else "apezoo model",
        summary=known[made.recipe].summary.rstrip(".") if made.recipe in known else "",
        data=licences.DATA.get(made.data, licences.OWN_DATA)[0],
        in_process=registry.IN_PROCESS,
        parts=list(_parts(recogniser, manifest)),
        parameters=f"{count / 1e6:.1f} million" if count >= 1e6 else f"{count:,}",
        losses="; ".join(_called(name, options) for name, options in made.losses.items()),
        training=_training(made),
        paper=paper,
        paper_data="PanAf20K" if "map" in paper.get("scores", ()) else "PanAf500",
        titles=TITLES,
        licence=licences.LICENCES[licence],
        inputs=[(name, licences.LICENCES[key].title) for name, key in inputs.items()],
        references=[papers()["references"][key] for key in cited],
        **particular,
    )


def _metadata(manifest: Manifest, licence: str, pin: Pin | None) -> str:
    """The Hub's YAML header. It holds no free text of the user's."""
    made = manifest.provenance
    tags = ["apezoo", "animal-behaviour", "camera-trap", "great-apes"]
    header: dict[str, Any] = {
        "library_name": "apezoo",
        "pipeline_tag": "video-classification",
        **licences.hub_metadata(licence),
        "tags": tags + ([made.data] if made.data in licences.DATA else []),
    }
    sources = dict.fromkeys(made.weights.values())
    if bases := [s for s in sources if s in licences.declared() and REPOSITORY.fullmatch(s)]:
        header["base_model"] = bases
    if manifest.metrics and made.reproduction and made.data in PUBLIC_DATA:
        header["model-index"] = [{"name": made.recipe, "results": [_result(manifest)]}]
    if pin:
        header[PIN_KEY] = str(pin)
    return yaml.safe_dump(header, sort_keys=False, width=1000)


def _result(manifest: Manifest) -> dict[str, Any]:
    metrics, data = manifest.metrics or {}, manifest.provenance.data
    name = f"{licences.DATA[data][0]}, protocol {manifest.model.sampling.name}"
    return {
        "task": {"type": "video-classification"},
        "dataset": {"type": data, "name": name, "split": "test"},
        "metrics": [
            {"type": key, "name": title, "value": round(float(metrics[key]), 4)}
            for key, title in TITLES.items()
            if metrics.get(key) is not None
        ],
    }


def _called(name: str, options: Mapping[str, Any]) -> str:
    def word(value: object) -> str:
        if isinstance(value, list | tuple):
            return " x ".join("all" if each is None else word(each) for each in value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    given = ", ".join(f"{key} {word(value)}" for key, value in options.items() if value is not None)
    return f"{name} ({given})" if given else name


def _parts(recogniser: Recogniser, manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    spec, made = manifest.model, manifest.provenance
    otherwise = "the parent model" if made.parent else "random"
    for name, stream in spec.streams.items():
        encoder = _called(stream.encoder.type, stream.encoder.options)
        component = f"{_called(stream.type, stream.options)} on {encoder}"
        yield (
            f"Stream {name}",
            component + ", frozen" * stream.frozen,
            made.weights.get(
                name, otherwise if recogniser.stream(name).state_dict() else "no weights"
            ),
        )
    yield "Fusion", _called(spec.fusion.type, spec.fusion.options), otherwise
    yield "Head", _called(spec.head.type, spec.head.options), made.weights.get("head", otherwise)
    if made.queries:
        options = {
            key: value for key, value in made.queries.items() if key not in ("type", "model")
        }
        yield (
            "Queries",
            _called(made.queries["type"], options),
            ", ".join(made.text_models) or "random",
        )


def _training(made: Provenance) -> str:
    settings, best_epoch = made.train, made.best_epoch
    if settings.get("optimiser") == "ridge":
        shares = made.chosen.get("weights", {})
        chosen = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
        return (
            "ridge regression, with the streams' weights and the penalty chosen across scenes"
            + (f" ({chosen}; {made.chosen['penalty']:g})" if chosen else "")
            + ", on the animals that a detector found" * made.found_animals
        )
    shown = ("epochs", "max_steps", "batch_size", "lr", "schedule", "warmup_epochs", "seed")
    options = {key: settings.get(key) for key in shown}
    if settings.get("accumulate", 1) != 1:
        options["accumulate"] = settings["accumulate"]
    kept = "" if best_epoch is None else f"; epoch {best_epoch} was kept"
    return _called(settings.get("optimiser", ""), options) + kept


def _measured(metrics: Mapping[str, Any]) -> dict[str, Any]:
    intervals = metrics["intervals"]

    def cells(values: Mapping[str, Any], bounds: Mapping[str, Any], key: str) -> tuple[str, str]:
        if values.get(key) is None:
            return "not scored", ""
        return f"{values[key]:.1%}", " to ".join(f"{end:.1%}" for end in bounds.get(key, ()))

    logits = metrics.get("logits") or {}
    answers = [(metrics, intervals, ""), (logits, intervals.get("logits", {}), ", by the logits")]
    remarks = [(metrics.get("cameras") or {}).get("summary"), *metrics.get("notes", ())]
    return {
        **metrics,
        "resampled": next(iter(metrics.get("resampled", ["videos"]))),
        "overall": [
            (title + how, *cells(values, bounds, key))
            for values, bounds, how in answers
            for key, title in TITLES.items()
            if values.get(key) is not None
        ],
        "classes": [
            (name, count, *cells(metrics["per_class"], intervals.get("per_class", {}), name))
            for name, count in metrics["support"].items()
        ],
        "remarks": list(filter(None, remarks)),
    }
