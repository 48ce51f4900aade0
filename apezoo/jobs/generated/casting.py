"""Decides who does what in each video."""

from collections.abc import Sequence

import numpy as np

from apezoo.jobs.generated.poses import ACTIONS
from apezoo.jobs.generated.staging import SHORTEST_BOUT, Role

# PanAf500's number of boxes for each behaviour, which gives the long tail its shape.
_BOXES = {
    "sitting": 76_117,
    "walking": 62_515,
    "standing": 41_934,
    "hanging": 8_814,
    "climbing_up": 4_098,
    "sitting_on_back": 2_430,
    "running": 2_128,
    "camera_interaction": 1_939,
    "climbing_down": 1_455,
}
BEHAVIOURS = tuple(_BOXES)
_HEAD = BEHAVIOURS[:3]


def _shares(behaviours: Sequence[str], imbalance: float) -> np.ndarray:
    weights = np.array([_BOXES[name] for name in behaviours], float) ** imbalance
    return weights / weights.sum()


def leads(behaviours: Sequence[str], count: int, imbalance: float) -> list[str]:
    """Each video's main behaviour: every one once, then the rest by their shares."""
    if not count:
        return []
    quotas = _shares(behaviours, imbalance) * (count - len(behaviours))
    extra = quotas.astype(int)
    spare = count - len(behaviours) - extra.sum()
    extra[np.argsort(extra - quotas, kind="stable")[:spare]] += 1
    return [*behaviours, *np.repeat(behaviours, extra).tolist()]


def party(
    lead: str, repeat: int, behaviours: Sequence[str], frames: int, rng: np.random.Generator
) -> list[Role]:
    """A lead and any companions; `repeat` counts the split's earlier videos with this lead."""
    common = [name for name in behaviours if name in _HEAD]
    others = [name for name in common if name != lead]
    if lead == "walking" and repeat % 5 == 2:
        return [Role(lead, arrives_late=True)]
    changes = lead in _HEAD and repeat % 3 == 1 and others and frames >= 2 * SHORTEST_BOUT
    roles = [Role(lead, then=str(rng.choice(others)) if changes else None)]
    if common and ACTIONS[lead].place != "lens":
        companions = rng.choice(3, p=(0.6, 0.32, 0.08))
        roles += [Role(str(name)) for name in rng.choice(common, companions)]
    return roles


def mixed_party(
    lead: str, behaviours: Sequence[str], imbalance: float, rng: np.random.Generator
) -> list[Role]:
    """One to three apes, each doing something different."""
    names = [lead]
    if lead == "sitting_on_back":
        names.append("walking")
    # A rider and an ape that fills the frame come only as leads.
    others = [
        name
        for name in behaviours
        if name not in names and ACTIONS[name].place not in ("back", "lens")
    ]
    most = 2 if ACTIONS[lead].place == "lens" else 3
    count = min(rng.choice([1, 2, 3], p=(0.25, 0.45, 0.3)), most) - len(names)
    if others and count > 0:
        shares = _shares(others, imbalance)
        chosen = rng.choice(others, min(count, len(others)), replace=False, p=shares)
        return [Role(name) for name in (lead, *chosen.tolist())]
    return [Role(lead)]
