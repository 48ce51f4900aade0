import json
import shutil

import numpy as np
import pytest
import torch

import apezoo
from apezoo.evaluation.metrics import measure
from apezoo.labels.label_files import read_annotations
from apezoo.training import hooks
from apezoo.video.decoding import probe
from apezoo.zoo.sample_table import read_samples
from support.tiny import tiny_recipe

pytestmark = pytest.mark.usefixtures("no_plots")


def same_weights(first, second):
    a, b = first.recogniser.state_dict(), second.recogniser.state_dict()
    return a.keys() == b.keys() and all(torch.equal(a[key], b[key]) for key in a)


def test_a_run_learns_and_leaves_its_model_metrics_and_plots(tiny_run):
    folder, model = tiny_run
    metrics = json.loads((folder / "metrics.json").read_text())
    assert metrics["top1"] > 0.8
    assert (metrics["samples"], metrics["split"], metrics["protocol"]) == (6, "test", "field")
    assert metrics["cameras"]["seen_in_training"] == 0
    assert model.labels == ["across", "down", "still"]
    assert {path.stem for path in (folder / "plots").iterdir()} == {
        "behaviour-space",
        "confusion",
        "inputs",
        "learning-curve",
        "per-class",
        "training",
    }


def test_a_reloaded_model_gives_the_scores_it_gave_before_saving(tiny_run, clips):
    folder, model = tiny_run
    reloaded = apezoo.load(folder / "model", precision="fp32")
    info = probe(clips.parent / "camera5" / "0.mp4")
    before, after = (each.predictor.score(info, None) for each in (model, reloaded))
    assert np.array_equal(before.scores, after.scores)
    assert np.array_equal(before.embeddings, after.embeddings)
    assert apezoo.evaluate(reloaded, clips) == model.metrics


def test_prediction_sees_what_training_saw(tiny_run, clips):
    model = tiny_run[1]
    predicted = model.predictor.score(probe(clips.parent / "camera0" / "0.mp4"), None).embeddings
    assert predicted == pytest.approx(model.recogniser.head.gallery[:3].numpy(), abs=1e-5)


def test_evaluation_says_when_footage_or_cameras_were_trained_on(tiny_run, clips):
    model = tiny_run[1]
    assert apezoo.evaluate(model, clips, split="all")["cameras"]["videos_trained_on"] == 12
    unnamed = read_annotations(clips)
    for video in unnamed.videos.values():
        video.group = None
    assert "camera" in apezoo.evaluate(model, unnamed)["cameras"]["summary"]


def test_a_run_lists_each_test_sample(tiny_run):
    folder, model = tiny_run
    keys, scored = read_samples(folder / "samples.csv")
    assert list(keys["video"]) == [f"camera{c}/{n}.mp4" for c in (5, 6) for n in range(3)]
    assert list(scored.cameras) == ["camera5"] * 3 + ["camera6"] * 3
    assert scored.targets.argmax(1).tolist() == [0, 1, 2] * 2
    again = measure(scored, train_shares=[1 / 3] * 3)
    assert all(again[key] == model.metrics[key] for key in ("top1", "per_class", "samples"))


@pytest.mark.parametrize(("cameras", "split", "samples"), [("56", "all", 6), ("056", "unseen", 6)])
def test_labels_with_no_split_are_scored_wherever_they_are_new(
    tiny_run, clips, tmp_path, cameras, split, samples
):
    rows = [row.split(",")[:2] for row in clips.read_text().splitlines()]
    kept = [",".join(row) for row in rows if row[0] == "video" or row[0][6] in cameras]
    (tmp_path / "new.csv").write_text("\n".join(kept))
    metrics = apezoo.evaluate(tiny_run[1], tmp_path / "new.csv", videos=clips.parent)
    assert (metrics["split"], metrics["samples"]) == (split, samples)
    assert metrics["cameras"]["seen_in_training"] is None


def test_a_run_that_crops_to_motion_resumes(clips, tmp_path):
    settings = {"sampling.focus": "motion", "train.epochs": 1}
    first = apezoo.train(tiny_recipe(), clips, tmp_path, overrides=settings)
    again = apezoo.train(tiny_recipe(), clips, tmp_path, overrides=settings, resume=True)
    assert same_weights(first, again)


def test_the_best_validation_epoch_is_kept(clips, tmp_path, monkeypatch):
    scripted, states = iter([0.2, 0.9, 0.5]), []

    def validate(prepared):
        state = prepared.recogniser.fusion.state_dict()
        states.append({key: value.clone() for key, value in state.items()})
        return {"top1": 0.0, "class_average": next(scripted)}

    monkeypatch.setattr("apezoo.training.runner._validate", validate)
    model = apezoo.train(tiny_recipe(head="linear"), clips, tmp_path)
    assert model.manifest.provenance.best_epoch == 2
    torch.testing.assert_close(model.recogniser.fusion.state_dict(), states[1], atol=0, rtol=0)


@pytest.mark.parametrize("optimiser", ["adamw", "sgd"])
def test_a_run_stopped_mid_epoch_resumes_to_the_same_weights(
    clips, tmp_path, monkeypatch, optimiser
):
    recipe = tiny_recipe(losses={"wb": {}, "reciprocal-triplet": {}})
    settings = {"train.optimiser": optimiser, "train.warmup_epochs": 1.5, "train.select": "last"}
    unbroken = apezoo.train(recipe, clips, tmp_path / "a", overrides=settings)

    def stop(self, runner, *_, **__):
        if runner.iter == 6:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(hooks.Constrain, "before_train_iter", stop)
        with pytest.raises(KeyboardInterrupt):
            apezoo.train(recipe, clips, tmp_path / "b", overrides=settings)
    with pytest.raises(apezoo.ApezooError, match="add --resume"):
        apezoo.train(recipe, clips, tmp_path / "b", overrides=settings)
    with pytest.raises(apezoo.ApezooError, match="another recipe"):
        apezoo.train(recipe, clips, tmp_path / "b", overrides={"train.lr": 1}, resume=True)
    resumed = apezoo.train(recipe, clips, tmp_path / "b", overrides=settings, resume=True)
    assert same_weights(unbroken, resumed)
    assert (tmp_path / "a/history.json").read_text() == (tmp_path / "b/history.json").read_text()


def test_a_finished_run_is_replaced_only_when_asked(tiny_run, clips, tmp_path):
    out = shutil.copytree(tiny_run[0], tmp_path / "run")
    with pytest.raises(apezoo.ApezooError, match="finished run"):
        apezoo.train(tiny_recipe(), clips, out)
    kept = apezoo.train(tiny_recipe(), clips, out, overrides={"train.epochs": 8}, resume=True)
    assert same_weights(kept, tiny_run[1])
    apezoo.train(tiny_recipe(), clips, out, overrides={"train.seed": 1}, overwrite=True)
    assert not same_weights(apezoo.load(out / "model"), tiny_run[1])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("nowhere.mp4,down,camera0,train", "nowhere.mp4"),
        ("extra.mp4,grooming,camera6,test", "no training clips of grooming"),
        ("extra.mp4,down,camera6,train", "camera6"),
    ],
)
def test_bad_data_is_refused_before_anything_is_written(clips, tmp_path, row, message):
    folder = shutil.copytree(clips.parent, tmp_path / "data")
    (folder / "extra.mp4").write_bytes((folder / "camera6/0.mp4").read_bytes() + b"\0" * 8)
    (folder / "labels.csv").write_text(clips.read_text() + row + "\n")
    with pytest.raises(apezoo.ApezooError, match=message):
        apezoo.train(tiny_recipe(), folder / "labels.csv", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_diverging_run_stops_with_the_cure(clips, tmp_path):
    settings = {"train.optimiser": "sgd", "train.lr": 1e6, "train.weight_decay": 1e6}
    with pytest.raises(apezoo.ApezooError, match=r"lower train\.lr"):
        apezoo.train(tiny_recipe(head="linear"), clips, tmp_path, overrides=settings)


def test_a_frozen_stream_keeps_its_weights_and_batch_statistics(clips, tmp_path):
    settings = {"streams.rgb.frozen": True, "train.accumulate": 2}
    model = apezoo.train(tiny_recipe(), clips, tmp_path, overrides=settings)
    torch.manual_seed(0)
    fresh = apezoo.build(tiny_recipe(), settings, ethogram=model.ethogram)
    trained = model.recogniser
    torch.testing.assert_close(trained.stream("rgb").state_dict(), fresh.stream("rgb").state_dict())
    assert trained.stream("flow").encoder.layers[1].num_batches_tracked > 0


def test_fine_tuning_matches_classes_by_name(tiny_run, clips, tmp_path):
    folder, parent = tiny_run
    text = clips.read_text().replace("across", "zigzag").replace("down", "Down")
    (tmp_path / "labels.csv").write_text(text)
    child = apezoo.train(
        folder / "model",
        tmp_path / "labels.csv",
        tmp_path / "run",
        overrides={"train.lr": 1e-9, "train.epochs": 1},
        videos=clips.parent,
    )
    assert [name.lower() for name in child.labels] == ["down", "still", "zigzag"]
    before, after = (each.recogniser.head.classifier.weight for each in (parent, child))
    torch.testing.assert_close(after[:2], before[1:])
    assert not torch.allclose(after[2], before[0])
    assert child.manifest.provenance.parent.status == "trained"


def test_extract_fills_what_training_needs(clips, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "cache"))
    (tmp_path / "tiny.yaml").write_text(json.dumps(tiny_recipe()))
    assert (
        "63 windows of 21 videos" in cli("extract", tmp_path / "tiny.yaml", "--data", clips).stdout
    )
    monkeypatch.setattr("apezoo.samples.input_cache.Inputs.run", None)
    result = cli("train", tmp_path / "tiny.yaml", "--data", clips, "--out", tmp_path / "run")
    assert result.exit_code == 0
    result = cli("evaluate", tmp_path / "run/model", "--data", clips, "--json")
    assert json.loads(result.stdout)["samples"] == 6


def test_fine_tuning_a_run_keeps_its_descriptions(clips, tmp_path):
    ethogram = tmp_path / "ethogram.csv"
    ethogram.write_text("behaviour,description\nacross,Goes sideways.\ndown,Sinks.\nstill,Stays.\n")
    brief = {"train.epochs": 1}
    apezoo.train(tiny_recipe(), clips, tmp_path / "first", overrides=brief, ethogram=ethogram)
    child = apezoo.train(str(tmp_path / "first"), clips, tmp_path / "second")
    assert child.ethogram.find("down").descriptions == ("Sinks.",)
