import csv
import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

import apezoo
from apezoo.errors import OutputError
from apezoo.inference import video_batch
from apezoo.inference.pipeline import Pipeline
from apezoo.results.store_layout import result_file
from support.predicting import save_model, tables, write_card


@pytest.fixture
def run(model, card, tmp_path):
    def predict(paths=card, out=tmp_path / "out", model=model, **options):
        return apezoo.predict(model, paths, out, **options or {"boxes": "none"})

    return predict


@pytest.fixture
def worked_on(monkeypatch):
    names, run = [], Pipeline.run

    def noting(self, name, *rest):
        names.append(name)
        return run(self, name, *rest)

    monkeypatch.setattr(Pipeline, "run", noting)
    return names


def test_the_command_writes_the_tables_and_overlays(cli, saved, card, tmp_path):
    out = tmp_path / "out"
    done = cli("predict", saved, card, "--out", out, "--detector", "bright", "--overlay")
    assert (done.exit_code, done.stdout.splitlines()[-2]) == (0, "3 ok.")
    assert "untrained" in done.stderr
    videos, windows, tracks = (
        pd.read_csv(out / f"{n}.csv") for n in ("videos", "windows", "tracks")
    )
    assert ",".join(videos).startswith("video,status,frames,duration_s,width,height,message,")
    assert videos.video.tolist() == ["a/1.mp4", "a/2.mp4", "b/1.mp4"]
    assert ",".join(windows).startswith("video,track,start_s,end_s,behaviour,score,")
    assert (windows.iloc[:, 6:].idxmax(axis=1) == windows.behaviour).all()
    assert tracks[["class", "confidence", "observed_s"]].values.tolist() == [["patch", 0.9, 1]] * 3
    cameras = pd.read_csv(out / "budget_by_camera.csv").groupby("camera")
    assert cameras.seconds.sum().to_dict() == cameras.observed_s.max().to_dict() == {"a": 2, "b": 1}
    assert (out / "overlays" / "b" / "1.mp4").is_file()


def test_odd_names_and_stray_files_cause_no_trouble(cli, saved, tmp_path):
    names = ["=HYPERLINK(1).mp4", "Taï forêt/cam 1/PICT 01.MP4", "a:b [1], 100%.mp4"]
    card = write_card(tmp_path / "card", ["plain.mp4"])
    for name in [*names, os.fsdecode(b"caf\xe9.mp4")]:
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(card / "plain.mp4", card / name)
    for stray in ("._plain.mp4", "photo.JPG", "Thumbs.db"):
        (card / stray).write_bytes(b"\0\5\x16\7")
    for number, paths in enumerate([[card], sorted(card.iterdir())]):
        out = tmp_path / str(number)
        assert cli("predict", saved, *paths, "--out", out, "--boxes", "none").exit_code == 0
        listed = pd.read_csv(out / "videos.csv").video.tolist()
        assert listed == [f"'{names[0]}", *names[1:], r"caf\udce9.mp4", "plain.mp4"]
        for table in tables(out).values():
            cells = [cell for row in csv.reader(table.decode().splitlines()) for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_failure_is_listed_and_tried_again_until_it_is_taken_away(cli, saved, card, tmp_path):
    call = "predict", saved, card, "--out", tmp_path / "out", "--boxes", "none"
    for name in ("b/bad.avi", "b/worse.avi"):
        (card / name).write_text("not a video")
    done = cli(*call)
    assert done.exit_code == 1
    assert "b/bad.avi (failed)" in done.stderr
    assert b"bad.avi" not in tables(tmp_path / "out")["windows.csv"]
    shutil.copy(card / "a/1.mp4", card / "b/bad.avi")
    (card / "b/worse.avi").unlink()
    assert "\n4 ok.\n" in cli(*call).stdout


def test_a_folder_that_cannot_be_listed_is_named(run, card, monkeypatch, capsys):
    def scandir(path, real=os.scandir):
        if Path(path) == card / "b":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert run().names == ["a/1.mp4", "a/2.mp4"]
    assert f"{card / 'b'} cannot be read" in capsys.readouterr().err


def test_an_unforeseen_error_fails_one_video_alone(run, monkeypatch):
    real = Pipeline.run
    monkeypatch.setattr(
        Pipeline, "run", lambda self, name, *rest: real(self, name, *rest) if "1" in name else 1 / 0
    )
    videos = run().videos
    assert videos.status.tolist() == ["ok", "failed", "ok"]
    assert "ZeroDivisionError" in videos.message[1]


def test_a_rerun_does_only_what_is_new_changed_or_damaged(run, card, tmp_path, worked_on):
    run()
    worked_on.clear()
    os.utime(card / "a/1.mp4", (1, 1))
    write_card(card, ["a/2.mp4", "c/1.mp4"], seed=7)
    result_file(tmp_path / "out", "b/1.mp4").write_bytes(b"")
    run()
    assert worked_on == ["a/2.mp4", "b/1.mp4", "c/1.mp4"]
    run(out=tmp_path / "fresh")
    assert tables(tmp_path / "out") == tables(tmp_path / "fresh")


def test_names_survive_a_move_and_a_run_on_one_subfolder(run, card, tmp_path, worked_on):
    names = run().names
    worked_on.clear()
    moved = card.rename(tmp_path / "moved")
    assert run(moved).root == moved
    write_card(moved, ["b/2.mp4"])
    assert run(moved / "b").names == [*names, "b/2.mp4"]
    assert worked_on == ["b/2.mp4"]


def test_other_models_settings_and_cards_are_not_mixed_in(run, saved, card, tmp_path):
    run(detector="bright")
    before = tables(tmp_path / "out")
    run(model=saved, precision="fp32", detector="bright")
    other_card = write_card(tmp_path / "other", seed=5)
    for complaint, options in [
        ("another model", {"model": save_model(tmp_path / "second", 1), "detector": "bright"}),
        ("--boxes detect", {"boxes": "none"}),
        ("detector settings", {"detector": {"type": "bright", "every_s": 2}}),
        ("--precision", {"model": saved, "precision": "bf16", "detector": "bright"}),
        ("for the videos in", {"paths": other_card, "detector": "bright"}),
    ]:
        with pytest.raises(OutputError, match=complaint):
            run(**options)
    shutil.copytree(other_card, card, dirs_exist_ok=True)
    with pytest.raises(OutputError, match="another card"):
        run(detector="bright")
    assert tables(tmp_path / "out") == before


def test_a_folder_in_use_or_with_other_tables_is_refused(run, tmp_path):
    (tmp_path / "bouts.csv").write_text("a year's coding")
    with pytest.raises(OutputError, match=r"bouts\.csv"):
        run(out=tmp_path)
    with pytest.raises(OutputError, match="is a file"):
        run(out=tmp_path / "bouts.csv")
    with FileLock(tmp_path / "out/store/lock"), pytest.raises(OutputError, match="Another run"):
        run()


@pytest.mark.parametrize(("room", "finished"), [(0, 0), (4, 2), (7, 3)])
def test_a_full_disk_loses_no_finished_result(
    run, tmp_path, monkeypatch, worked_on, room, finished
):
    files = iter(range(room))

    def flush(_):
        if next(files, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", flush)
        with pytest.raises(OutputError, match=r"No space left.*free some space"):
            run()
    worked_on.clear()
    run()
    assert len(worked_on) == 3 - finished
    run(out=tmp_path / "fresh")
    assert tables(tmp_path / "out") == tables(tmp_path / "fresh")


def test_tables_appear_during_a_run_and_on_interruption(run, tmp_path, monkeypatch):
    real, table, seen = Pipeline.run, tmp_path / "out/videos.csv", []

    def interrupted(self, name, *rest):
        if name == "a/2.mp4":
            seen.extend(pd.read_csv(table).video)
        if name == "b/1.mp4":
            table.unlink()
            raise KeyboardInterrupt
        return real(self, name, *rest)

    monkeypatch.setattr(Pipeline, "run", interrupted)
    monkeypatch.setattr(video_batch, "REFRESH_S", 0)
    with pytest.raises(KeyboardInterrupt):
        run()
    assert seen == ["a/1.mp4"]
    assert pd.read_csv(table).video.tolist() == ["a/1.mp4", "a/2.mp4"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the script forks")
def test_a_run_killed_at_any_write_and_restarted_gives_the_same_tables(run, saved, card, tmp_path):
    out = tmp_path / "runs"
    subprocess.run(
        [sys.executable, "-m", "support.killed_predict", saved, card, out],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        check=True,
        timeout=300,
    )
    killed = [folder for folder in out.iterdir() if list(folder.rglob(".partial-*"))]
    # run.json, waiting.json, three videos and six tables.
    assert len(killed) == 11
    for folder in killed:
        run(out=folder, detector="bright")
        assert tables(folder) == tables(out / "unbroken")
        assert not list(folder.rglob(".partial-*"))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["nowhere"], "no video or folder"),
        (["--boxes", "non"], "no file non"),
        (["--detector", "dter"], "did you mean 'detr'"),
        (["--detector-set", "sise=3"], "did you mean 'size'"),
        (["--detector-set", "threshold=50"], "threshold"),
        (["--boxes", "none", "--detector", "detr"], "no use"),
    ],
)
def test_wrong_calls_get_a_sentence_and_write_nothing(cli, saved, card, tmp_path, words, complaint):
    done = cli("predict", saved, card, *words, "--out", tmp_path / "out")
    assert done.exit_code == 2
    assert complaint in done.stderr
    assert not (tmp_path / "out").exists()
