import os
import socket
from pathlib import Path

import pytest

import apezoo
from apezoo.jobs.fill_cache import extract
from support.predicting import register, tables

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address(private_cache):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_a_killed_worker_changes_no_table(cli, saved, card, address, tmp_path):
    (fuses := tmp_path / "fuses").mkdir()
    call = "predict", saved, card, "--detector", "bright", "--detector-set", f"fuses={fuses}"
    (card / "empty.avi").touch()
    assert cli(*call, "--out", tmp_path / "here").exit_code == 1
    (fuses / "one").touch()
    assert cli(*call, "--out", tmp_path / "there", "--scheduler", address).exit_code == 1
    assert not list(fuses.iterdir())
    assert tables(tmp_path / "there") == tables(tmp_path / "here")


def test_workers_fill_the_same_cache(clips, address, tmp_path, monkeypatch):
    def filled(name, **options):
        monkeypatch.setenv("APEZOO_CACHE", str(folder := tmp_path / name))
        extract(register(), clips, **options)
        return {file.name: file.read_bytes() for file in Path(folder).rglob("*.npy")}

    expected = filled("here")
    monkeypatch.delattr("apezoo.samples.array_cache.write")
    assert filled("there", scheduler=address) == expected != {}


def test_a_scheduler_that_does_not_answer_gets_a_sentence(model, card, tmp_path):
    with (
        socket.socket() as ours,
        dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}),
    ):
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(apezoo.ApezooError, match="No Dask scheduler"):
            apezoo.predict(model, card, tmp_path / "out", boxes="none", scheduler=address)


def test_an_item_that_kills_every_worker_is_given_up(address):
    from apezoo.cluster import connected

    with connected(address) as cluster:
        results = cluster.map(lambda: lambda n: n or os._exit(9), [0], lambda n: "died")
        assert list(results) == ["died"]
