"""Compare zero-shot prompts on the Weizmann set's training and validation people.

python benchmarks/prompts.py [--set sampling.frame_rate=8]
"""

import argparse
import os
from pathlib import Path

from sklearn.metrics import average_precision_score

from apezoo.config.recipe_files import load_recipe
from apezoo.evaluation.answers import score
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.labels.label_files import read_annotations
from apezoo.model.compute import choose_compute
from apezoo.model.starting_weights import initialise_queries, load_pretrained
from apezoo.samples.input_cache import Inputs
from apezoo.samples.labelled_windows import plan_split, probe_videos
from apezoo.samples.window_dataset import WindowDataset
from apezoo.zoo.build import assemble

ETHOGRAM = load_ethogram(Path(__file__).with_name("weizmann-ethogram.yaml"))
TEMPLATES = ["{behaviour}", "{species} {behaviour}", "a video of a {species} {behaviour}"]
PROMPTS = [
    *({"text": "names", "template": template} for template in TEMPLATES),
    {"text": "descriptions"},
    *({"text": "both", "template": template} for template in TEMPLATES),
]


def windows_of(data: Path, inputs: Inputs) -> WindowDataset:
    """One window from the middle of each clip."""
    annotations = read_annotations(data, ethogram=ETHOGRAM)
    infos = probe_videos(annotations, ["train", "validation"])
    sampling = inputs.recogniser.spec.sampling
    jobs = [
        inputs.of(footage, mirror=False)
        for split in ("train", "validation")
        for footage in plan_split(annotations, infos, sampling, split)
    ]
    inputs.fill(jobs)
    return WindowDataset(jobs, inputs.extractors, ETHOGRAM.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    overrides = ["sampling.max_windows=1", *parser.parse_args().overrides]
    recipe = load_recipe("xclip-zero-shot", overrides).resolved()
    recogniser = assemble(recipe, ETHOGRAM)
    load_pretrained(recogniser, recipe)
    inputs = Inputs(recogniser.run_on(choose_compute()))
    folder = Path(os.environ["APEZOO_TEST_DATA"], "weizmann")
    views = [windows_of(data, inputs) for data in (folder / "labels.csv", folder)]
    print(f"Top-1 / mAP on {len(views[0])} whole frames | on {len(views[1])} crops")
    for prompt in PROMPTS:
        changed = load_recipe(recipe, {"queries": prompt}).resolved()
        initialise_queries(recogniser, changed, ETHOGRAM)
        cells = []
        for scored in (score(recogniser, windows) for windows in views):
            top1 = (scored.scores.argmax(1) == scored.targets.argmax(1)).mean()
            cells.append(
                f"{top1:.0%} / {average_precision_score(scored.targets, scored.scores):.0%}"
            )
        print(" | ".join([prompt["text"], prompt.get("template", ""), *cells]), flush=True)


if __name__ == "__main__":
    main()
