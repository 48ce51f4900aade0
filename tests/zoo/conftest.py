import json
import shutil

import pytest

from support.hub_server import loopback_hub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    # The client waits between its attempts.
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setenv("APEZOO_HOME", str(tmp_path / "home"))
    with loopback_hub(tmp_path / "client") as server:
        yield server


@pytest.fixture
def model(tiny_run):
    return tiny_run[1]


@pytest.fixture
def saved(tiny_run, tmp_path):
    """A copy of the trained model's folder, to be changed at will."""
    return shutil.copytree(tiny_run[0] / "model", tmp_path / "saved")


@pytest.fixture
def edit(saved):
    """Set dotted keys in its config.json."""

    def change(changes):
        config = json.loads((saved / "config.json").read_bytes())
        for key, value in changes.items():
            *steps, last = key.split(".")
            place = config
            for step in steps:
                place = place[step]
            place[last] = value
        (saved / "config.json").write_text(json.dumps(config))
        return saved

    return change
