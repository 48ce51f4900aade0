"""Components that are defined in `__main__`, with no file or distribution behind them."""

import sys
from types import ModuleType

import numpy as np
import pytest

import apezoo
from apezoo import testing
from apezoo.errors import PluginError
from apezoo.registry import discovery
from support.tiny import tiny_recipe

CELL = """
import apezoo

class Shade(apezoo.Extractor):
    def render(self, frame):
        return frame.image // 2

class ShadeStream(apezoo.Stream):
    "Darker frames."
    def extractor(self):
        return Shade()

apezoo.register("streams", "shade", ShadeStream)
"""


@pytest.fixture
def run_cell(install, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
    return lambda code: exec(code, vars(notebook))


def recipe():
    return tiny_recipe(streams={"shade": {"type": "shade", "encoder": "tiny"}})


def test_it_is_checked_trained_saved_and_loaded(run_cell, clips, tmp_path, no_plots):
    run_cell(CELL)
    testing.check_stream("shade")
    assert apezoo.registry.find("streams", "shade").summary == "Darker frames."
    trained = apezoo.train(recipe(), clips, tmp_path, overrides={"train.epochs": 1})
    video = clips.parent / "camera6" / "0.mp4"
    loaded = apezoo.load(tmp_path, precision=trained.recogniser.precision)
    before, after = (model.embed(video, "none") for model in (trained, loaded))
    np.testing.assert_array_equal(before, after)

    discovery.catalogue.cache_clear()
    with pytest.raises(PluginError, match=r"stream 'shade'; call apezoo\.register"):
        apezoo.load(tmp_path)


def test_an_edited_cell_replaces_the_component_and_its_cached_inputs(run_cell):
    keys = []
    for code in (CELL, "\n\n" + CELL, CELL.replace("// 2", "// 3")):
        run_cell(code)
        keys.append(apezoo.build(recipe()).stream("shade").extractor().key)
    assert keys[0] == keys[1] != keys[2]


def test_an_installed_name_cannot_be_taken(run_cell):
    with pytest.raises(PluginError, match="both apezoo and this program"):
        run_cell(CELL.replace('"shade"', '"rgb"'))


def test_a_registered_file_is_found_from_any_folder(install, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text("extends: quick\nethogram: gorilla")
    apezoo.register("models", "mine", "mine.yaml")
    monkeypatch.chdir(tmp_path.parent)
    testing.check_recipe("mine")
    with pytest.raises(apezoo.ApezooError, match="apezoo train mine --data DATA"):
        apezoo.load("mine")
