"""`apezoo.sample`: clips drawn at random, by which a summary is corrected."""

from pathlib import Path
from typing import Any

from apezoo.results.csv_files import write_csv
from apezoo.results.findings import Results
from apezoo.results.own_files import Paths, up_to_date
from apezoo.results.random_sample import draw, sample_queue

LIST = "random_sample.csv"


def sample(
    results: str | Path | Results,
    clips: int = 100,
    *,
    seed: int | None = None,
    data: Paths = None,
    **reading: Any,
) -> list[str]:
    """Draw this many clips in all, and return those that still await review, in order.

    `data` is your own coding. What it covers, and what the model was trained on, is not drawn.
    """
    results = up_to_date(results, data=data, **reading)
    draw(results, clips, seed)
    queue = sample_queue(results)
    write_csv(results.folder / LIST, [("order", "video"), *enumerate(queue, 1)])
    return [name for name in queue if not results.answer(results[name]).complete]
