"""Many videos into one results folder."""

from pathlib import Path

from apezoo.console import progress
from apezoo.errors import DataError
from apezoo.inference.boxes import Boxes
from apezoo.inference.finding import Videos
from apezoo.inference.pipeline import Pipeline
from apezoo.inference.record import VideoResult, write_result
from apezoo.inference.results import Results, Run, result_file
from apezoo.inference.tables import TABLES, write_csv


def run_batch(pipeline: Pipeline, videos: Videos, boxes: dict[str, Boxes], out: Path) -> Results:
    Run(root=str(videos.root), model=pipeline.model, settings={}).write(out)
    for name, path in progress(videos.named().items(), "Predicting", unit="video"):
        try:
            result = pipeline.run(name, path, boxes.get(name))
        except DataError as error:
            result = VideoResult(name, path, "failed", str(error))
        write_result(result, result_file(out, name))
    results = Results(out)
    for table, rows in TABLES.items():
        write_csv(out / f"{table}.csv", rows(results, results.model))
    return results
