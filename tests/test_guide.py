"""The guide's own commands, from generated cards and a BORIS project to a figure."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd

import apezoo
from apezoo.results.random_sample import sample_queue
from support.labels import observation, write_project
from support.studies import correct, mark
from support.tiny import moving_patch, write_video

GUIDE = Path(__file__).parents[1] / "docs" / "boris.md"
STEPS = {"Feed": (2, 0), "Groom": (0, 2)}
OFFLINE = ("streams.looks=null", "streams.posture=null", "train.find_animals=never")


def write_study(folder):
    """Eight clips of 2 s at each of four cameras; half are coded, and a third show grooming."""
    truth, observations = {}, {}
    for number in range(32):
        name = f"{'pool' if number % 4 < 2 else 'ridge'}/cam {number % 4 + 5}/visit 1/{number}.mp4"
        truth[name] = code = "Feed" if number % 3 else "Groom"
        images = [i for seed in (number, 99 + number) for i in moving_patch(STEPS[code], seed=seed)]
        write_video(folder / "videos" / name, images, 12)
        if number < 16:
            events = [(time, "", code) for time in (0, 2)]
            observations[str(number)] = observation({f"G:/Field/{name}": 2}, events, 0)
    write_project(folder / "study.boris", **observations)
    return truth


def test_the_guide_ends_in_a_figure_with_intervals(cli, tmp_path, monkeypatch, no_plots):
    monkeypatch.chdir(tmp_path)
    truth, guide = write_study(tmp_path), GUIDE.read_text(encoding="utf-8")
    Path("cameras.csv").write_text(re.search(r"camera,site.*\n.*", guide)[0])
    commands = [shlex.split(line) for line in re.findall(r"^(?:apezoo|cp) .*", guide, re.MULTILINE)]
    for program, *words in commands:
        if program == "cp":
            for file in Path().glob(words[0]):
                shutil.copy(file, words[1])
        elif words[0] == "review":
            # What a reviewer would save on the page, which has tests of its own.
            results = apezoo.Results(words[1])
            names = sample_queue(results) or list(truth)[-4:]
            marks = [mark(results[name], end=2000, labels=[truth[name]]) for name in names]
            correct(results, marks, f"corrections-{words[1]}.csv")
        else:
            settings = [word for each in OFFLINE for word in ("--set", each) if words[0] == "train"]
            done = cli(*words, *settings)
            assert done.exit_code == 0, done.stderr
    assert all(Path(name).is_file() for name in re.findall(r"results/summary/[\w.]+", guide))
    groom = pd.read_csv("results/summary/budget.csv").set_index("behaviour").loc["Groom"]
    assert (groom.basis, groom.clips, groom.sampled_clips) == ("corrected", 32, 12)
    assert 0 < groom.low < groom.share == 11 / 32 < groom.high < 1
    videos = pd.read_csv("results/videos.csv")
    assert videos.source.value_counts().to_dict() == {"coding": 16, "correction": 16}
    assert set(videos.query("site == 'Pool'").camera) == {"ridge/cam 7"}
