"""Metrics as text for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from apezoo.errors import some

# What `split` may be, beside a split's name and "all".
CROSS_VALIDATION, UNSEEN = "cross-validation", "unseen"
TITLES = {
    "top1": "Top-1 accuracy",
    "class_average": "Class average",
    "map": "mAP",
    "head": "Head classes",
    "middle": "Middle classes",
    "tail": "Tail classes",
    "macro_f1": "Macro F1",
}


def describe(metrics: Mapping[str, Any]) -> str:
    """What `measure` gave, with `protocol`, `sampling`, `split`, `unit`, `cameras` and `notes`."""
    unit = metrics.get("unit", "samples")
    paragraphs: list[Sequence[str | None]] = [
        [_heading(metrics, unit), metrics.get("sampling")],
        _overall(metrics),
        _detected(metrics, unit),
        _per_class(metrics, unit),
        _remarks(metrics, unit),
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if any(lines))


def _counted(number: int, plural: str) -> str:
    return f"{number:,} {plural.removesuffix('s') if number == 1 else plural}"


def _heading(metrics: Mapping[str, Any], unit: str) -> str:
    split = f"the {metrics['split']} split: " if metrics.get("split") else ""
    if metrics.get("split") == CROSS_VALIDATION:
        split = "all cameras, by cross-validation: "
    elif metrics.get("split") in ("all", UNSEEN):
        split = f"{metrics['split']} videos: "
    size = f"{_counted(metrics['samples'], unit)} from {_counted(metrics['videos'], 'videos')}"
    return f"Scores on {split}{size}."


def _percent(value: float | None, interval: Sequence[float] | None) -> str:
    if value is None:
        return ""
    spread = f" ({100 * interval[0]:.1f}-{100 * interval[1]:.1f})" if interval else ""
    return f"{value:6.1%}{spread}"


def _overall(metrics: Mapping[str, Any]) -> list[str]:
    intervals = metrics.get("intervals", {})
    protocol = f"protocol {metrics['protocol']}" if metrics.get("protocol") else ""
    columns = [(metrics, intervals)]
    rows = []
    if metrics.get("logits"):
        columns.append((metrics["logits"], intervals.get("logits", {})))
        rows.append(["", "  k-NN", "Logits", ""])
    for key, title in TITLES.items():
        if metrics.get(key) is not None:
            cells = [_percent(values.get(key), bounds.get(key)) for values, bounds in columns]
            rows.append([title, *cells, protocol])
    return _table(rows)


def _detected(metrics: Mapping[str, Any], unit: str) -> list[str]:
    if not (detected := metrics.get("detected")):
        return []
    source = "the file" if detected["boxes"] == "file" else f"the detector {detected['boxes']}"
    found = f"an animal was found in {detected['found']:.1%} of {unit}; the rest count as wrong"
    return [f"On boxes from {source}, {found}.", *_overall(detected)]


def _per_class(metrics: Mapping[str, Any], unit: str) -> list[str]:
    intervals = metrics.get("intervals", {}).get("per_class", {})
    kind = "Average precision" if "map" in metrics else "Accuracy"
    width = max(len(unit), len(f"{metrics['samples']:,}"))
    rows = [
        [
            name,
            metrics["bands"][name],
            f"{metrics['support'][name]:{width},}",
            _percent(value, intervals.get(name)),
        ]
        for name, value in metrics["per_class"].items()
    ]
    header = ["Behaviour", "Band", unit.capitalize().rjust(width), kind]
    return _table([header, *rows]) if rows else []


def _remarks(metrics: Mapping[str, Any], unit: str) -> list[str | None]:
    remarks = []
    if metrics.get("intervals"):
        lone = set(metrics["per_class"]) - set(metrics["intervals"].get("per_class", {}))
        [(kind, count)] = metrics.get("resampled", {"videos": metrics["videos"]}).items()
        exception = f"; a class seen in only one {kind[:-1]} has none" if lone else ""
        remarks.append(f"Brackets hold 95% intervals over {_counted(count, kind)}{exception}.")
    if names := metrics["left_out"]:
        remarks.append(
            f"Left out of the averages, with no {unit} to score: {some(names, len(names))}."
        )
    return [*remarks, (metrics.get("cameras") or {}).get("summary"), *metrics.get("notes", ())]


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
