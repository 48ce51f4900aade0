"""Every built-in passes the contract checks, and each check can fail."""

import json
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from torch import nn

import apezoo
from apezoo import openmmlab, registry, testing
from apezoo.config.recipe_files import load_recipe
from apezoo.jobs.generated import generate_panaf
from apezoo.registry import discovery
from apezoo_plugins.detectors.mmdetection import MMDetection
from apezoo_plugins.formats.camtrap.camtrap_writer import COLUMNS
from support.label_formats import cvat_box, sample_of, write_cvat
from support.labels import observation, write, write_project
from support.poses import POINTS, write_deeplabcut
from support.published import TINY, VIT, save_bert, save_xclip
from support.results import survey

SMALL = {
    "encoders/dinov2": {"options": TINY, "size": 28},
    "encoders/mmaction": {"options": {"model": "x3d_s"}},
    "encoders/timm": {"options": {"model": "test_resnet"}},
    "encoders/transformers": {"options": {"model": "vit", "settings": VIT}},
    "encoders/mvitv2": {"options": {"width": 8, "stages": (1, 1, 1, 1)}},
    "encoders/slow-resnet": {"options": {"depth": 18, "width": 4, "stages": 2}},
    "encoders/timesformer": {"options": TINY},
    "encoders/vjepa2": {"options": TINY},
    "encoders/xclip": {"options": TINY | {"shared_width": 16}},
    "fusions/identity": {"streams": 1},
    "heads/query-decoder": {"options": TINY | {"mlp": 16}},
    "heads/xclip": {"options": {"heads": 2}},
    "streams/densepose": {"options": {"source": "files"}},
    "streams/keypoints": {"options": {"points": POINTS}},
}
CHECKS = {
    "streams": testing.check_stream,
    "encoders": testing.check_encoder,
    "fusions": testing.check_fusion,
    "heads": testing.check_head,
    "losses": testing.check_loss,
    "augmentations": testing.check_augmentation,
    "ethograms": testing.check_ethogram,
}


def built_in(*kinds):
    found = (each for kind in kinds for each in registry.components(kind))
    return [f"{each.kind}/{each.name}" for each in found if each.distribution == "apezoo"]


@pytest.mark.parametrize("key", built_in(*CHECKS))
def test_a_built_in_passes(key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    maps = np.random.default_rng(0).integers(0, 25, (3, 48, 64, 3), np.uint8)
    np.savez("example.iuv.npz", **{str(index): each for index, each in enumerate(maps)})
    write_deeplabcut(tmp_path / "exampleDLC_x.csv", maps[:, :1, :3, :2])
    kind, name = key.split("/")
    CHECKS[kind](name, **SMALL.get(key, {}))
    if kind == "losses":
        testing.check_loss(name, multi_label=True)


def test_each_built_in_architecture_passes():
    names = [key.partition("/")[2] for key in built_in("models")]
    # Most differ only in how they are trained.
    for name in {load_recipe(name).spec.model_dump_json(): name for name in names}.values():
        testing.check_recipe(name)


@pytest.mark.parametrize("key", built_in("queries"))
def test_a_built_in_query_initialiser_passes(key, tmp_path):
    name, options = key.partition("/")[2], {}
    if save := {"bert": save_bert, "xclip": save_xclip}.get(name):
        save(tmp_path)
        options = {"model": str(tmp_path)}
    testing.check_queries(name, options)


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    settings = {"videos": (2, 0, 0), "frames": 24, "size": (48, 32), "part_maps": False}
    folder = tmp_path_factory.mktemp("footage")
    return generate_panaf(folder, behaviours=["sitting", "walking"], **settings)


@pytest.mark.parametrize("key", built_in("readers"))
def test_a_built_in_reader_passes(key, footage, tmp_path):
    name, video = key.partition("/")[2], min(footage.glob("videos/*.mp4"))
    for behaviour in ("resting", "feeding"):
        (tmp_path / "classes" / behaviour).mkdir(parents=True)
        (tmp_path / "classes" / behaviour / "a.mp4").write_bytes(video.read_bytes())
    events = [(0.1, "", "Groom"), (0.5, "", "Groom")]
    table = partial(write, tmp_path / f"{name}.csv")
    samples = {
        "boris": lambda: write_project(
            tmp_path / "a.boris", a=observation({str(video): 1}, events)
        ),
        "class-folders": lambda: tmp_path / "classes",
        "panaf20k": lambda: table(f'{video},"{[1] + [0] * 17}"'),
        "panaf500": lambda: footage,
        "review": lambda: table(f"video,behaviour,videos_folder\n{video.name},a,{video.parent}"),
        "table": lambda: table(f"video,behaviour\n{video},resting"),
    }
    sample = samples.get(name, partial(sample_of, name, tmp_path / "other", video))()
    reading = {"ethogram": "panaf20k"} if name in ("panaf20k", "mmaction") else {}
    testing.check_reader(name, sample, **reading)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return survey(tmp_path_factory.mktemp("survey")).folder


@pytest.mark.parametrize("key", built_in("writers"))
def test_a_built_in_writer_passes(key, results, tmp_path):
    media = "mediaID,deploymentID,timestamp,filePath\nm,d,2024-06-01T08:00:00Z,north/pair.mp4"
    tables = {"deployments": "deploymentID\nd", "media": media, "observations": ",".join(COLUMNS)}
    for name, text in tables.items():
        write(tmp_path / f"{name}.csv", text)
    resources = [{"name": name, "path": f"{name}.csv"} for name in tables]
    write(tmp_path / "datapackage.json", json.dumps({"resources": resources}))
    name = key.partition("/")[2]
    testing.check_writer(name, results, {"package": tmp_path} if name == "camtrap-dp" else {})


@pytest.mark.parametrize("key", built_in("boxes"))
def test_a_built_in_boxes_reader_passes(key, footage, results, tmp_path):
    name = key.partition("/")[2]
    made = {"panaf": footage, "cvat": write_cvat(tmp_path / "a.xml", [cvat_box(0)])}
    testing.check_boxes(name, made.get(name) or apezoo.export(results, name, tmp_path / "out").path)


@pytest.mark.hub
def test_detr_passes():
    testing.check_detector("detr", {"size": 64})


@pytest.mark.skipif(not find_spec("mmdet"), reason="mmdet is not installed")
def test_mmdet_passes(tmp_path):
    shipped = MMDetection(config="yolox_nano_8xb8-300e_coco", checkpoint="")._config_file()
    config = write(
        tmp_path / "config.py",
        f"_base_ = {str(shipped)!r}\nmodel = dict(test_cfg=dict(score_thr=0))",
    )
    with openmmlab.mmdet_scope():
        from mmdet.apis import init_detector

        weights = init_detector(config, palette="coco", device="cpu").state_dict()
    torch.save({"state_dict": weights}, tmp_path / "a.pth")
    testing.check_detector("mmdet", {"config": str(config), "checkpoint": str(tmp_path / "a.pth")})


def failure_of(kind, component, check):
    try:
        apezoo.register(kind, "faulty", component)
        with pytest.raises(AssertionError) as failure:
            check("faulty")
    finally:
        del discovery.catalogue().claims[kind, "faulty"]
    return str(failure.value)


def varied(kind, name, **members):
    return type("Faulty", (registry.find(kind, name).load(),), members)


class Floats(apezoo.Extractor):
    def render(self, frame):
        return frame.image.astype(np.float32)


class Remembering(apezoo.Extractor):
    _seen = 0

    def render(self, frame):
        self._seen += 1
        return frame.image // self._seen


class Grey(apezoo.Extractor):
    channels = 1

    def render(self, frame):
        return frame.image[..., :1]


class Rolling(apezoo.Extractor):
    def render(self, frame):
        return frame.image

    def mirror(self, clip):
        return np.roll(clip, 1, -2)


@pytest.mark.parametrize(
    ("extractor", "rule"),
    [
        (Floats, "must give uint8"),
        (Remembering, "that frame alone"),
        (Grey, "3 channels"),
        (Rolling, "mirroring twice"),
        (type("Local", (Rolling,), {}), "picklable"),
    ],
)
def test_a_faulty_extractor_fails(extractor, rule):
    stream = type("Faulty", (apezoo.Stream,), {"extractor": lambda _: extractor()})
    assert rule in failure_of("streams", stream, testing.check_stream)


@pytest.mark.parametrize(
    ("setup", "forward", "rule"),
    [
        (None, lambda self, x: x.mean((2, 3)), "must give a grid"),
        (None, lambda self, x: x - x.mean(0), "depend on its batch"),
        (None, lambda self, x: nn.functional.dropout(x), "must not be random"),
        (None, lambda self, x: x.detach(), "joined to the graph"),
        (None, lambda self, x: (x - x).sqrt(), "gradients must be finite"),
        (lambda: torch.rand(4), lambda self, x: x + self.extra, "a parameter or a buffer"),
        (lambda: torch.rand(1).item(), lambda self, x: x, "meta device"),
    ],
)
def test_a_faulty_module_fails(setup, forward, rule):
    class Faulty(apezoo.Encoder):
        dim = 4

        def __init__(self, shape):
            super().__init__(shape)
            self.layer, self.extra = nn.Linear(3, 4), setup and setup()

        def forward(self, clip):
            return forward(self, self.layer(clip))

    assert rule in failure_of("encoders", Faulty, testing.check_encoder)


class Percentages(apezoo.Detector):
    def detect(self, images):
        return [apezoo.Detections(np.array([[0, 0, 9, 9]]), np.array([90]), ["ape"])] * len(images)


def test_a_faulty_detector_fails():
    assert "0 to 1" in failure_of("detectors", Percentages, testing.check_detector)


def test_other_faults_fail():
    def unannotated(self, counts, *, gain=1):
        pass

    def root(self, output, target):
        return output.logits.square().sum().sqrt()

    def deaf(self, grids):
        return self.projections["stream0"](grids["stream0"])

    faults = [
        ("losses", dict, "must be a Loss"),
        ("losses", varied("losses", "ce", __init__=unannotated), "needs a type annotation"),
        ("losses", varied("losses", "ce", forward=root), "a collapsed batch must give finite"),
        ("losses", varied("losses", "triplet", trains_classifier=True), "trains_classifier"),
        ("fusions", varied("fusions", "avg", forward=deaf), "every stream"),
        ("heads", varied("heads", "linear", scores=lambda _, out: out.logits), "between 0 and 1"),
        (
            "queries",
            varied("queries", "random", __call__=lambda *a: torch.ones(3, a[2])),
            "its own",
        ),
    ]
    for kind, component, rule in faults:
        assert rule in failure_of(kind, component, CHECKS.get(kind, testing.check_queries))
