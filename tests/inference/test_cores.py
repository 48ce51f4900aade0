import sys
import time

import cloudpickle
import numpy as np

import apezoo
from apezoo.inference import cores
from apezoo.inference.video_batch import Task
from apezoo.results.video_result import VideoResult
from support.predicting import tables, write_card


def test_several_processes_give_the_tables_of_one(model, tmp_path, monkeypatch, capsys):
    card = write_card(tmp_path / "card", [f"a/{n}.mp4" for n in range(5)])
    apezoo.predict(model, card, tmp_path / "one", detector="bright")
    monkeypatch.setattr(cores, "TRIAL_VIDEOS", 2)
    monkeypatch.setattr(cores, "WORTH_SHARING_S", 0)
    here, attempt = [], cores.attempt
    monkeypatch.setattr(cores, "attempt", lambda *job: here.append(job) or attempt(*job))
    apezoo.predict(model, card, tmp_path / "two", detector="bright", workers=2)
    assert tables(tmp_path / "two") == tables(tmp_path / "one")
    assert len(here) == 3
    assert "the other 2 videos will take about" in capsys.readouterr().err


class Hungry:
    """A pipeline that loads a large network for its second video."""

    videos = 0

    def run(self, name, path, boxes):
        self.videos += 1
        if self.videos == 2:
            self.network = np.ones(50_000_000)
            time.sleep(1.1)
        return VideoResult(name, path, "ok", str(self.videos))


def test_a_worker_is_kept_after_it_has_loaded_a_network(tmp_path):
    (path := tmp_path / "a.mp4").touch()
    tasks = {n: Task(str(n), path, None) for n in range(4)}
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    assert {each.message for each in cores._shared(Hungry(), tasks, 1)} == {"1", "2", "3", "4"}
