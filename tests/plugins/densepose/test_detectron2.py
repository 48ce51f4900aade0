"""The tests that run detectron2 skip where it, or its DensePose project, is not installed."""

import pickle
from importlib.util import find_spec

import numpy as np
import pytest
import torch
import yaml

from apezoo.config.options import store_file, stored_file
from apezoo.errors import ConfigError
from apezoo.extraction import Compute
from apezoo_plugins.densepose.builtin import BuiltinExtractor, load_network
from apezoo_plugins.densepose.detectron2_charts import Detectron2Extractor
from apezoo_plugins.densepose.detectron2_models import load_config, read_settings
from support.densepose import blotches, frame

needs_detectron2 = pytest.mark.skipif(
    not (find_spec("detectron2") and find_spec("densepose")), reason="detectron2 is not installed"
)

STAGES, LEVELS = ["res2", "res3", "res4", "res5"], ["p2", "p3", "p4", "p5"]
BASE = {
    "MODEL": {
        "BACKBONE": {"NAME": "build_resnet_fpn_backbone"},
        "RESNETS": {"OUT_FEATURES": STAGES},
        "FPN": {"IN_FEATURES": STAGES},
        "ANCHOR_GENERATOR": {"SIZES": [[32], [64], [128], [256], [512]]},
        "RPN": {"IN_FEATURES": [*LEVELS, "p6"]},
        "ROI_HEADS": {"IN_FEATURES": LEVELS, "NUM_CLASSES": 1},
        "ROI_BOX_HEAD": {"NAME": "FastRCNNConvFCHead", "NUM_FC": 2, "POOLER_RESOLUTION": 7},
    },
    "INPUT": {"MIN_SIZE_TEST": 160, "MAX_SIZE_TEST": 267},
}
CHIMP = {
    "_BASE_": "base.yaml",
    "MODEL": {
        "DENSEPOSE_ON": True,
        "ROI_HEADS": {"NAME": "DensePoseROIHeads"},
        "ROI_DENSEPOSE_HEAD": {
            "NAME": "DensePoseDeepLabHead",
            "POOLER_TYPE": "ROIAlign",
            "NUM_COARSE_SEGM_CHANNELS": 2,
            "UV_CONFIDENCE": {"ENABLED": True},
            "SEGM_CONFIDENCE": {"ENABLED": True},
        },
    },
}
IMAGE = blotches(90, 130)
BOXES = [(11, 20, 52, 71), (100, 55, 130, 90)]
FRAMES = [frame(IMAGE, *((box, box) for box in BOXES))]


@pytest.fixture
def configs(tmp_path):
    def store(*files):
        for content in files:
            text = content if isinstance(content, str) else yaml.safe_dump(content)
            (tmp_path / "config.yaml").write_text(text)
            yield store_file(tmp_path / "config.yaml")

    return lambda *files: list(store(*files))


def test_a_base_must_be_listed_first(configs):
    for files in ([CHIMP], [CHIMP, BASE]):
        with pytest.raises(ConfigError, match=r"builds on base\.yaml"):
            read_settings(configs(*files))
    assert read_settings(configs(BASE, CHIMP)) == [BASE, {"MODEL": CHIMP["MODEL"]}]


def test_a_config_cannot_run_code(configs, tmp_path):
    with pytest.raises(ConfigError, match="python/object"):
        read_settings(configs(f"A: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"))
    assert not (tmp_path / "made").exists()


@needs_detectron2
def test_the_builtin_network_matches_detectron2(configs, full_checkpoint):
    from densepose.converters import densepose_chart_predictor_output_to_result as to_result
    from detectron2.data.transforms import ResizeShortestEdge
    from detectron2.modeling import build_model
    from detectron2.structures import Boxes, Instances

    model = build_model(load_config(configs(BASE, CHIMP, {"MODEL": {"DEVICE": "cpu"}}))).eval()
    arrays = pickle.loads(stored_file(full_checkpoint).read_bytes())["model"]
    model.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    resize = ResizeShortestEdge(160, 267).get_transform(IMAGE)
    bgr = torch.tensor(resize.apply_image(IMAGE[..., ::-1].copy())).permute(2, 0, 1).float()
    scaled = Boxes(resize.apply_box(np.array(BOXES, float)))
    given = Instances(bgr.shape[1:], pred_boxes=scaled, pred_classes=torch.zeros(2).long())
    with torch.no_grad():
        outputs = model.inference([{"image": bgr}], [given], False)[0].pred_densepose

    charts = load_network(full_checkpoint, Compute())(IMAGE, BOXES, 160)
    for number, (chart, box) in enumerate(zip(charts, BOXES, strict=True)):
        expected = to_result(outputs[number], Boxes(torch.tensor([box])))
        parts, uv = chart.sample(box, *map(np.arange, expected.labels.shape))
        assert len(parts.unique()) > 5
        assert torch.equal(parts, expected.labels)
        torch.testing.assert_close(uv.permute(2, 0, 1), expected.uv, atol=1e-4, rtol=0)


@needs_detectron2
def test_both_sources_give_the_same_crops(configs, full_checkpoint):
    extractor = Detectron2Extractor(configs(BASE, CHIMP), full_checkpoint)
    [found] = extractor.extract(FRAMES, 32, Compute())
    [expected] = BuiltinExtractor(full_checkpoint, 160).extract(FRAMES, 32, Compute())
    np.testing.assert_array_equal(found[..., 0], expected[..., 0])
    np.testing.assert_allclose(found.astype(int), expected, atol=1)
    [quick] = extractor.extract(FRAMES, 32, Compute("cpu", "bf16"))
    assert 0.9 < (quick[..., 0] == expected[..., 0]).mean() < 1


@needs_detectron2
def test_files_that_a_config_names_are_dropped(configs):
    embedders = {"EMBEDDERS": {"mesh": {"INIT_FILE": "mesh.pkl"}}}
    named = {"MODEL": {"WEIGHTS": "other.pkl", "ROI_DENSEPOSE_HEAD": {"CSE": embedders}}}
    assert ".pkl" not in load_config(configs(BASE, CHIMP, named)).dump()


@needs_detectron2
@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ({"ROI_DENSEPOSE_HEAD": {"PREDICTOR_NAME": "DensePoseEmbeddingPredictor"}}, "no IUV"),
        ({"DENSEPOSE_ON": False}, "no IUV"),
        ({"DEPHT": 3}, "MODEL.DEPHT"),
        ({"BACKBONE": {"NAME": "nothing"}}, "nothing"),
    ],
)
def test_unusable_configs_are_refused(configs, model, complaint):
    extractor = Detectron2Extractor(configs(BASE, CHIMP, {"MODEL": model}), 0)
    with pytest.raises(ConfigError, match=complaint):
        extractor.extract(FRAMES, 8, Compute())
