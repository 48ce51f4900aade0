import os
import shutil

import pandas as pd
import pytest

import apezoo
from apezoo.errors import DataError, OutputError
from apezoo.inference.pipeline import Pipeline
from apezoo.results import entries
from apezoo.results.store_layout import result_file
from support.predicting import tables, write_card


@pytest.fixture
def run(model, card, tmp_path):
    return lambda: apezoo.predict(model, card, tmp_path / "out", boxes="none")


def test_one_cameras_swapped_card_is_refused(run, card, tmp_path):
    write_card(card, [f"c/{n}.mp4" for n in range(4)], seed=20)
    before = tables(run().folder)
    write_card(card, ["a/1.mp4", "a/2.mp4"], seed=9)
    with pytest.raises(OutputError, match="another card"):
        run()
    (card / "a/2.mp4").unlink()
    with pytest.raises(OutputError, match="another card"):
        run()
    assert tables(tmp_path / "out") == before


def test_files_that_have_grown_are_no_other_card(run, card):
    run()
    for name in ("a/1.mp4", "a/2.mp4"):
        with (card / name).open("ab") as file:
            file.write(bytes(16))
    assert run()["a/1.mp4"].origin.size == (card / "a/1.mp4").stat().st_size


@pytest.mark.parametrize("part", [slice(-40, None), slice(None)])
def test_a_zeroed_result_is_done_again_or_named(run, card, tmp_path, monkeypatch, capsys, part):
    monkeypatch.setattr(entries, "REMEMBERED_FROM", 0)
    before = tables(out := run().folder)
    content = bytearray((file := result_file(out, "b/1.mp4")).read_bytes())
    content[part] = bytes(len(content[part]))
    file.write_bytes(content)
    assert "b/1.mp4" not in set(apezoo.Results(out).bouts.video)
    kept = (card / "b/1.mp4").rename(tmp_path / "kept.mp4")
    videos = run().videos
    assert (videos.video[2], videos.status[2]) == ("b/1.mp4", "failed")
    assert "b/1.mp4" in capsys.readouterr().err
    kept.rename(card / "b/1.mp4")
    assert tables(run().folder) == before


def test_a_file_that_changes_while_it_is_scored_is_done_again(run, card, tmp_path, monkeypatch):
    other, real, calls = write_card(tmp_path / "other", seed=8), Pipeline.run, []

    def copying(self, name, path, boxes):
        calls.append(name)
        result = real(self, name, path, boxes)
        if calls == ["a/1.mp4"]:
            shutil.copy(other / name, path)
        if name == "b/1.mp4":
            os.utime(path, (len(calls), len(calls)))
        return result

    monkeypatch.setattr(Pipeline, "run", copying)
    assert run().videos.status.tolist() == ["ok", "ok", "failed"]
    assert calls[:3] == ["a/1.mp4", "a/1.mp4", "a/2.mp4"]


def test_a_stopped_run_says_so_until_it_is_finished(run, tmp_path, monkeypatch):
    real, out = Pipeline.run, tmp_path / "out"

    def stopping(self, name, *rest):
        if name == "a/2.mp4":
            raise KeyboardInterrupt
        return real(self, name, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "run", stopping)
        with pytest.raises(KeyboardInterrupt):
            run()
    words = "only 1 of 3 videos"
    for format in ("boris", "megadetector"):
        export = apezoo.export(out, format)
        assert words in export.notes[0]
        assert words in export.path.read_text()
    summary = apezoo.summarise(out)
    assert words in summary.notes[0]
    assert set(pd.read_csv(summary.folder / "budget.csv").run) == {"unfinished"}
    with pytest.raises(DataError, match=words):
        apezoo.sample(out, 1)
    (leftover := out / "exports" / ".partial-0123").mkdir()
    assert not run().unfinished
    assert not leftover.exists()
