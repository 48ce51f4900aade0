"""The review server, without a browser."""

import json
import signal
import socket
from dataclasses import replace

import httpx2
import pytest

import apezoo
from apezoo.reports.server import create_app
from apezoo.reports.sitting import Sitting
from apezoo.results.corrections import HEADER, correction_files
from support.labels import film
from support.results import store
from support.review_pages import SECRET, command

HOME = f"/{SECRET}"
ROW = {"track": "2", "start": 1000, "end": 4000, "labels": ["walking"], "box": [22, 0, 32, 16]}


def client(results):
    sitting = Sitting(apezoo.Results(results.folder))
    sitting.load()
    return create_app(sitting, SECRET).test_client()


def decision(version="", **row):
    return {"version": version, "bouts": [[ROW | {"verdict": "corrected"} | row]]}


def decide(server, **row):
    version = server.get(f"{HOME}/clips/0").json["version"]
    return server.post(f"{HOME}/clips/0", json=decision(version, **row))


def test_requests_need_the_secret_the_host_and_the_origin(surveyed):
    server = client(surveyed)
    for path in "/", "/changes/0", "/clips/0", "/clips/0/original", "/clips/0/parts/0":
        assert server.get(HOME + path).status_code == 200
        for prefix in "", "/guess", HOME[:-1], "/é":
            assert server.get(prefix + path).status_code == 403
        assert server.get(HOME + path, headers={"Host": "other.example"}).status_code == 400
    for origin in "http://other.example", "null", "http://localhost:1":
        refused = server.post(f"{HOME}/clips/0", json=decision(), headers={"Origin": origin})
        assert refused.status_code == 403
    assert server.post("/clips/0", json=decision()).status_code == 403
    assert not correction_files(surveyed.folder)


def test_only_the_folders_own_videos_are_served(surveyed, tmp_path):
    film(tmp_path / "private.mp4", 4)
    video = surveyed["north/pair.mp4"]
    names = "../private.mp4", "north/../../private.mp4"
    store(surveyed.folder, surveyed.root, surveyed.model, [replace(video, name=n) for n in names])
    server = client(surveyed)
    for path in "0/original", "1/original", "0/parts/0", "1/stills/0":
        assert server.get(f"{HOME}/clips/{path}").status_code == 403
    for path in "clips/99", "clips/-1", "store/run.json", "../private.mp4", "clips/2/../../x":
        assert server.get(f"{HOME}/{path}").status_code == 404


@pytest.mark.parametrize(
    "row", [{"end": 1000}, {"start": -1}, {"verdict": "liked"}, {"box": [1, 1, 1, 9]}]
)
def test_a_row_that_could_not_be_read_back_is_refused(surveyed, row):
    assert decide(client(surveyed), **row).status_code == 400
    assert not correction_files(surveyed.folder)


def test_two_servers_on_one_folder_see_each_other(surveyed):
    one, other = client(surveyed), client(surveyed)
    since = other.get(f"{HOME}/changes/0").json["since"]
    saved = decide(one).json
    assert other.get(f"{HOME}/changes/{since}").json["clips"][0]["version"] == saved["version"]
    assert other.post(f"{HOME}/clips/0", json=decision(labels=["sitting"])).status_code == 409
    assert decide(other, start=3000, labels=["tool_use"]).status_code == 200
    marks = one.get(f"{HOME}/clips/0").json["lanes"][1]["marks"]
    assert [(m["start"], *m["labels"]) for m in marks] == [(1000, "walking"), (3000, "tool_use")]


def test_a_decision_beats_one_from_a_clock_that_is_ahead(surveyed):
    (surveyed.folder / "corrections.csv").write_text(
        "video,track,start_s,end_s,behaviour,reviewed_at\n"
        "north/pair.mp4,2,1,4,tool_use,2099-01-01T00:00:00Z\n"
    )
    (mark,) = decide(client(surveyed)).json["lanes"][1]["marks"]
    assert mark["labels"] == ["walking"]


def test_a_long_or_rearranged_table_is_left_alone(surveyed, monkeypatch):
    server, table = client(surveyed), surveyed.folder / "corrections-review.csv"
    decide(server)
    annotated = table.read_text("utf-8-sig").replace(HEADER[-1], f"{HEADER[-1]},my notes")
    table.write_text(annotated)
    decide(server, end=2000)
    monkeypatch.setattr("apezoo.reports.ledger.MOST_ROWS", 1)
    assert len(decide(server, start=3000).json["lanes"][1]["marks"]) == 3
    assert table.read_text() == annotated
    assert len(correction_files(surveyed.folder)) == 3


def test_a_later_sitting_reads_only_what_changed(surveyed, monkeypatch):
    decide(client(surveyed))
    read, original = [], Sitting._read
    monkeypatch.setattr(Sitting, "_read", lambda *call: read.append(call[1]) or original(*call))
    clips = client(surveyed).get(f"{HOME}/changes/0").json["clips"]
    assert (len(clips), read) == (5, ["north/pair.mp4"])
    assert "walking" in json.dumps(clips[-1])


def test_the_command_opens_a_browser_and_updates_the_tables_when_stopped(surveyed, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo")
    with command(surveyed.folder, ()) as (server, address):
        assert server.stdout.readline().strip() == address
        assert address.startswith("http://127.0.0.1:")
        assert httpx2.post(f"{address}clips/0", json=decision(), trust_env=False).status_code == 200
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert "north/pair.mp4,2,1.0,4.0,walking" in (surveyed.folder / "bouts.csv").read_text()


def test_a_port_that_is_taken_is_refused(cli, surveyed):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("review", surveyed.folder, "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "leave out --port" in result.stderr
