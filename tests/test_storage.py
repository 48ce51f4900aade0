import os
import subprocess
import sys

import pytest
import torch

import apezoo
from apezoo import storage
from apezoo.storage import atomic_path, cache_dir, clear_leftovers, fingerprint
from apezoo_plugins._text_vectors import embed_once

KILLED = """
import os
from apezoo.storage import atomic_path, cache_dir
with atomic_path(cache_dir("crops", "ab", "killed.npy")) as scratch:
    scratch.write_text("half")
    os._exit(1)
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(storage, "REMEMBER_HASHES_ABOVE", 0)


def cached_things(video):
    (vectors,) = embed_once([["ape"]], "key", lambda: lambda texts: torch.ones(len(texts), 64))
    return fingerprint(video), vectors.tolist()


def test_zeroed_entries_are_made_again(tmp_path):
    (video := tmp_path / "v.mp4").write_text("footage")
    first = cached_things(video)
    entries = [path for path in cache_dir().rglob("*") if path.is_file() and path.stat().st_size]
    assert len(entries) == 2
    for path in entries:
        path.write_bytes(path.read_bytes()[:-24] + bytes(24))
    assert cached_things(video) == first


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch, tiny_run, clips):
    video = clips.parent / "camera0" / "0.mp4"
    expected = cached_things(video)
    # Permissions would not stop root.
    (tmp_path / "file").touch()
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "file" / "cache"))
    assert cached_things(video) == expected
    done = apezoo.predict(tiny_run[1], [video], tmp_path / "out", boxes="none")
    assert done.videos.status.tolist() == ["ok"]


def test_leftovers_go_but_live_writers_files_stay():
    subprocess.run([sys.executable, "-c", KILLED], check=False)
    folder = cache_dir("crops", "ab")
    assert len(list(folder.iterdir())) == 1
    old, fresh = (folder / f".partial-another-1-{name}.npy" for name in "ab")
    old.touch(), fresh.touch(), os.utime(old, (0, 0))
    with atomic_path(folder / "live.npy") as live:
        live.touch()
        clear_leftovers()
        assert set(folder.iterdir()) == {fresh, live}
