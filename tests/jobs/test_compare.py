import json

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from sklearn.metrics import average_precision_score, balanced_accuracy_score

import apezoo
from support.tiny import tiny_recipe

TRUTH = np.arange(60) % 3 // 2


def write_run(folder, scores, truth=None, windows=None):
    """Six cameras of ten clips."""
    truth = np.eye(2, dtype=int)[TRUTH] if truth is None else truth
    table = {
        "video": [f"{n}.mp4" for n in range(60)],
        "track": "",
        "start_s": 0,
        "end_s": windows or 1,
    }
    table["camera"] = [f"camera {n // 10}" for n in range(60)]
    for kind, values in (("truth", truth), ("score", scores)):
        table |= {f"{kind}:{name}": column for name, column in zip("ab", values.T, strict=True)}
    folder.mkdir(parents=True)
    pd.DataFrame(table).to_csv(folder / "samples.csv", index=False)
    return folder


def answers(seed, skill):
    right = np.random.default_rng(seed).random(60) < skill
    return right, np.eye(2)[np.where(right, TRUTH, 1 - TRUTH)]


def test_one_seed_each_gives_the_paired_t_interval_over_cameras(tmp_path):
    (before, a), (after, b) = answers(0, 0.6), answers(1, 0.8)
    table = apezoo.compare(write_run(tmp_path / "a", a), write_run(tmp_path / "b", b))
    top1, average = table.iloc[2], table.iloc[3]
    expected = stats.ttest_rel(after.reshape(6, 10).mean(1), before.reshape(6, 10).mean(1))
    assert (top1.low, top1.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert average["mean"] == pytest.approx(balanced_accuracy_score(TRUTH, b.argmax(1)))
    assert table["difference"].isna().tolist() == [True, True, False, False]


def test_seeds_alone_give_welchs_interval(tmp_path):
    """Every camera is alike, so only the seeds differ."""
    sides = {"a": [5, 6, 4], "b": [9, 7, 8, 6]}
    for name, counts in sides.items():
        for seed, count in enumerate(counts):
            said = np.where(np.arange(60) % 10 < count, TRUTH, 1 - TRUTH)
            write_run(tmp_path / name / f"seed-{seed}", np.eye(2)[said])
    row = apezoo.compare(tmp_path / "a", tmp_path / "b").iloc[2]
    expected = stats.ttest_ind(sides["b"], sides["a"], equal_var=False).confidence_interval()
    assert (10 * row.low, 10 * row.high) == pytest.approx(tuple(expected))
    assert (row.seeds, row["mean"], 10 * row.sd) == pytest.approx((4, 0.75, stats.tstd(sides["b"])))


def test_several_labels_are_compared_by_map(tmp_path):
    random = np.random.default_rng(0)
    truth, scores = random.integers(0, 2, (60, 2)), random.random((60, 2))
    (row,) = apezoo.compare(write_run(tmp_path / "a", scores, truth)).to_dict("records")
    assert (row["score"], row["mean"]) == (
        "map",
        pytest.approx(average_precision_score(truth, scores)),
    )


def test_other_footage_or_labels_are_refused_and_other_windows_are_named(cli, tmp_path):
    scores = answers(0, 0.7)[1]
    first = write_run(tmp_path / "a", scores)
    relabelled = write_run(tmp_path / "b", scores, np.eye(2, dtype=int)[1 - TRUTH])
    assert "different labels" in cli("compare", first, relabelled).stderr
    file = write_run(tmp_path / "c", scores) / "samples.csv"
    file.write_text(file.read_text().replace("59.mp4", "60.mp4"))
    assert "different videos" in cli("compare", first, file.parent).stderr
    assert "has no samples.csv" in cli("compare", first, tmp_path / "none").stderr
    result = cli("compare", first, write_run(tmp_path / "d", scores, windows=2))
    assert "other windows" in result.stderr
    assert "+0.0% to +0.0%" in result.stdout


def test_several_seeds_train_in_one_command(cli, clips, tmp_path, no_plots):
    (recipe := tmp_path / "r.yaml").write_text(yaml.safe_dump(tiny_recipe()))
    command = ["train", recipe, "--data", clips, "--out", tmp_path / "run", "--set", "train.seed=4"]
    assert cli(*command, "--seeds", 2).exit_code == 0
    runs = [tmp_path / "run" / f"seed-{n}" for n in (4, 5)]
    assert len({(run / "model" / "model.safetensors").read_bytes() for run in runs}) == 2
    scores = [json.loads((run / "metrics.json").read_text())["top1"] for run in runs]
    row = json.loads(cli("compare", tmp_path / "run", "--json").stdout)[0]
    assert (row["seeds"], row["mean"]) == (2, pytest.approx(np.mean(scores)))
    assert "finished run" in cli(*command, "--seeds", 3).stderr
    assert "also holds seed-5" in cli(*command, "--seeds", 1, "--overwrite").stderr
    assert cli(*command, "--seeds", 3, "--resume").stderr.count("already finished") == 2
