import os
import pickle
from collections import OrderedDict
from math import prod

import numpy as np
import pytest
import torch

from apezoo.config.options import store_file
from apezoo.errors import DataError, WeightsError
from apezoo.storage import cache_dir
from apezoo_plugins.densepose.checkpoints import read_checkpoint
from apezoo_plugins.densepose.weights import PUBLISHED, fill
from support.densepose import published_layout, write_checkpoint

VALUES = np.arange(6, dtype="f4").reshape(2, 3) / 7


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def test_the_stand_in_has_the_published_size():
    shapes = published_layout().values()
    assert (len(shapes), sum(map(prod, shapes))) == (365, 66_383_421)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_arrays_are_read_as_pickle_reads_them(tmp_path, protocol):
    arrays = OrderedDict(c=VALUES, f=VALUES.T, big=VALUES.astype(">f8"), count=np.array(3))
    tensors = read_checkpoint(write_checkpoint(tmp_path / "a", arrays, protocol))
    assert list(tensors) == list(arrays)
    for name, array in arrays.items():
        np.testing.assert_array_equal(tensors[name], array)


def test_the_spelling_of_numpy_1_and_python_2_is_read(tmp_path):
    raw = VALUES.tobytes()
    modern = pickle.dumps({"model": {"w": VALUES}}, 3)
    # SHORT_BINBYTES becomes SHORT_BINSTRING, as Python 2 wrote an array's content.
    old = modern.replace(b"C\x18" + raw, b"U\x18" + raw)
    assert old != modern
    (tmp_path / "a").write_bytes(old.replace(b"numpy._core", b"numpy.core"))
    np.testing.assert_array_equal(read_checkpoint(tmp_path / "a")["w"], VALUES)


def test_a_trainers_pth_is_read(tmp_path):
    torch.save({"model": {"w": torch.tensor(VALUES)}, "iteration": 9}, tmp_path / "a")
    np.testing.assert_array_equal(read_checkpoint(tmp_path / "a")["w"], VALUES)


@pytest.mark.parametrize("function", [os.mkdir, np.load, eval])
def test_any_other_callable_is_refused(tmp_path, function):
    path = write_checkpoint(tmp_path / "a", {"w": Calls(function, str(tmp_path / "made"))})
    with pytest.raises(WeightsError, match=f"{function.__name__}, which could run code"):
        read_checkpoint(path)
    assert not (tmp_path / "made").exists()


def test_a_pth_cannot_run_code_either(tmp_path):
    torch.save({"model": Calls(os.mkdir, str(tmp_path / "made"))}, tmp_path / "a")
    with pytest.raises(WeightsError):
        read_checkpoint(tmp_path / "a")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html>Sign in</html>",
        pickle.dumps([1]),
        pickle.dumps({"model": {"w": VALUES}})[:-20],
        pickle.dumps({"model": {"w": VALUES.astype(object)}}),
    ],
    ids=["empty", "page", "list", "cut", "objects"],
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(WeightsError, match="is damaged, or is no detectron2 checkpoint"):
        read_checkpoint(tmp_path / "a")


def test_missing_keys_are_named(tmp_path):
    path = write_checkpoint(tmp_path / "a", {"weight": VALUES, "spare": VALUES})
    with pytest.raises(WeightsError, match="lacks bias"):
        fill(torch.nn.Linear(3, 2), store_file(path))


def test_the_published_file_is_used_and_nothing_replaces_it(tmp_path, monkeypatch):
    def offline(*arguments):
        raise DataError("offline")

    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path))
    monkeypatch.setattr("apezoo.model.pretrained.download_file", offline)
    layer = torch.nn.Linear(3, 2, bias=False)
    with pytest.raises(WeightsError, match="could not be downloaded"):
        fill(layer, PUBLISHED)
    write_checkpoint(cache_dir("weights", "model_final_d689e2.pkl"), {"weight": VALUES})
    fill(layer, PUBLISHED)
    np.testing.assert_array_equal(layer.weight.detach(), VALUES)


def test_a_random_start_follows_its_seed():
    layers = [torch.nn.Linear(3, 2) for _ in range(3)]
    for layer, seed in zip(layers, (0, 0, 1), strict=True):
        fill(layer, seed)
    assert torch.equal(layers[0].weight, layers[1].weight)
    assert not torch.equal(layers[0].weight, layers[2].weight)
