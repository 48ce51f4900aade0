import json
import multiprocessing

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import apezoo
from support.tiny import tiny_recipe


def test_tensorboard_gets_the_history(tiny_run):
    history = json.loads((tiny_run[0] / "history.json").read_text())
    events = EventAccumulator(str(tiny_run[0] / "curves")).Reload()
    losses = {event.step: event.value for event in events.Scalars("train/loss")}
    assert losses == pytest.approx({line["epoch"]: line["loss"] for line in history})
    assert events.Scalars("validation/top1")[-1].value == pytest.approx(
        history[-1]["validation"]["top1"]
    )


def test_another_back_end_is_an_option_that_stays_out_of_the_model(clips, tmp_path, no_plots):
    curves = {"local": {"scalar_save_file": "secret.json"}, "tensorboard": None}
    apezoo.train(tiny_recipe(), clips, tmp_path, overrides={"train.curves": curves})
    (file,) = (tmp_path / "curves").iterdir()
    assert [json.loads(line)["step"] for line in file.read_text().splitlines()] == [1, 2, 3]
    assert "secret" not in (tmp_path / "model" / "config.json").read_text()


def test_workers_start_no_process_and_change_no_weight(clips, tmp_path, no_plots, monkeypatch):
    """A spawned process would run a user's script again, and meet its own run's lock."""
    monkeypatch.delattr(multiprocessing.process.BaseProcess, "start")
    alone, threaded = (
        apezoo.train(tiny_recipe(), clips, tmp_path / str(n), overrides={"train.workers": n})
        for n in (0, 3)
    )
    torch.testing.assert_close(alone.recogniser.state_dict(), threaded.recogniser.state_dict())
