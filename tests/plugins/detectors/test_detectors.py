"""Only DETR has published weights within reach; the others run with random ones."""

import pickle
from importlib.util import find_spec

import numpy as np
import pytest
import torch
import yaml

from apezoo import openmmlab
from apezoo.errors import ConfigError, PluginError, WeightsError
from apezoo.extraction import Compute
from apezoo.tracking.detected_boxes import DetectedBoxes, Detecting
from apezoo.tracking.linking import distinct
from apezoo.video.decoding import Decoder, probe
from apezoo_plugins.detectors._animal_classes import APE_LIKE, kept_classes
from support.densepose import blotches

IMAGE = blotches(64, 96)
needs_mmdet = pytest.mark.skipif(not find_spec("mmdet"), reason="mmdet is not installed")


def loaded(**options):
    return DetectedBoxes(Detecting.of(options), Compute()).detector


def test_classes_that_may_be_animals_are_kept():
    assert kept_classes(["Animal", "Person", "vehicle"], None).tolist() == [0]
    assert len(kept_classes(["car", *APE_LIKE], None)) == len(APE_LIKE)
    with pytest.raises(ConfigError, match="did you mean 'gorilla'"):
        kept_classes(["gorilla"], ["gorila"])


@pytest.mark.hub
def test_detr_finds_the_chimpanzees_as_transformers_does(test_data):
    from torchvision.ops import box_convert
    from torchvision.transforms.v2.functional import normalize
    from transformers import DetrForObjectDetection

    from apezoo.model.transformers_models import load_model

    detector, info = loaded(), probe(test_data / "camera-traps" / "chimps.mp4")
    size = detector.input_size(info.width, info.height)
    [(_, image)] = Decoder(info, size).images([150])
    [found] = detector.detect([image])
    assert 4 <= len(distinct(found, size, 0.7).boxes) <= 7

    pixels = torch.from_numpy(image).permute(2, 0, 1)[None] / 255
    with torch.no_grad():
        stock = load_model(DetrForObjectDetection, detector.model).eval()
        boxes = stock(normalize(pixels, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))).pred_boxes
    expected = box_convert(boxes[0], "cxcywh", "xyxy").numpy() * [*size, *size]
    np.testing.assert_allclose(found.boxes, expected, atol=0.1)


@needs_mmdet
@pytest.mark.parametrize(
    ("base", "changes"),
    [
        (
            "rtmdet_tiny_8xb32-300e_coco",
            "bbox_head=dict(num_classes=2), test_cfg=dict(score_thr=0.001)",
        ),
        (
            "faster-rcnn_r50_fpn_1x_coco",
            "backbone=dict(depth=18), neck=dict(in_channels=[64, 128, 256, 512]),"
            "roi_head=dict(bbox_head=dict(num_classes=2, fc_out_channels=16)),"
            "test_cfg=dict(rpn=dict(max_per_img=20))",
        ),
    ],
)
def test_mmdet_runs_a_config_with_its_checkpoint(tmp_path, base, changes):
    from apezoo_plugins.detectors.mmdetection import MMDetection

    shipped = MMDetection(config=base, checkpoint="")._config_file()
    config, checkpoint = tmp_path / "config.py", tmp_path / "weights.pth"
    resize = {"type": "Resize", "scale": (192, 128), "keep_ratio": True}
    steps = [{"type": "LoadImageFromFile"}, resize, {"type": "PackDetInputs"}]
    config.write_text(
        f"_base_ = 'mmdet::{shipped.parent.name}/{shipped.name}'\nmodel = dict({changes})\n"
        f"test_dataloader = dict(dataset=dict(pipeline={steps}))"
    )
    torch.manual_seed(0)
    with openmmlab.mmdet_scope():
        from mmdet.apis import inference_detector, init_detector

        model = init_detector(config, palette="coco", device="cpu")
        # As it starts, RTMDet gives boxes of no size.
        for layer in getattr(getattr(model, "bbox_head", None), "rtm_reg", ()):
            torch.nn.init.constant_(layer.bias, 2)
        expected = inference_detector(model, IMAGE[..., ::-1].copy()).pred_instances.numpy()
    ape = int(expected.labels[0])
    meta = {"dataset_meta": {"classes": ["gorilla" if n == ape else "person" for n in (0, 1)]}}
    torch.save({"state_dict": model.state_dict(), "meta": meta}, checkpoint)

    [found] = loaded(type="mmdet", config=str(config), checkpoint=str(checkpoint)).detect([IMAGE])
    assert set(found.classes) == {"gorilla"}
    np.testing.assert_allclose(found.boxes, expected.bboxes[expected.labels == ape], atol=1e-3)
    torch.save({"state_dict": {}}, checkpoint)
    with pytest.raises(WeightsError, match="another architecture"):
        loaded(type="mmdet", config=str(config), checkpoint=str(checkpoint))


@needs_mmdet
def test_mmcvs_operators_work_or_say_that_they_are_missing():
    with openmmlab.mmdet_scope():
        from mmcv import ops
    boxes = torch.tensor([[0, 0, 10, 10], [1, 0, 11, 10], [20, 0, 30, 10.0]])
    assert ops.nms(boxes, torch.tensor([0.5, 0.9, 0.7]), 0.5)[1].tolist() == [1, 2]
    ramp = torch.arange(8.0).expand(1, 1, 8, 8)
    pooled = ops.roi_align(ramp, torch.tensor([[0, 4, 4, 12, 12.0]]), (1, 2), 0.5)
    assert pooled.ravel().tolist() == [2.5, 4.5]
    with pytest.raises(PluginError, match="compiled operator softnms"):
        ops.soft_nms(boxes, torch.ones(3))


@pytest.mark.skipif(not find_spec("detectron2"), reason="detectron2 is not installed")
def test_detectron2_gives_its_own_predictors_boxes(tmp_path):
    from detectron2.config import get_cfg
    from detectron2.engine import DefaultPredictor

    from apezoo_plugins.densepose.weights import fill

    settings = {
        "MODEL": {
            "DEVICE": "cpu",
            "PIXEL_STD": [500.0] * 3,
            "RPN": {"POST_NMS_TOPK_TEST": 10},
            "ROI_HEADS": {"NUM_CLASSES": 1, "SCORE_THRESH_TEST": 0.0},
        },
        "INPUT": {"MIN_SIZE_TEST": 96},
    }
    (file := tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
    (config := get_cfg()).merge_from_file(str(file))
    predictor = DefaultPredictor(config)
    fill(predictor.model, 0)
    arrays = {name: tensor.numpy() for name, tensor in predictor.model.state_dict().items()}
    (checkpoint := tmp_path / "model.pkl").write_bytes(pickle.dumps({"model": arrays}))
    expected = predictor(IMAGE[..., ::-1].copy())["instances"]

    detector = loaded(type="detectron2", config=str(file), checkpoint=str(checkpoint), names="ape")
    [found] = detector.detect([IMAGE])
    assert set(found.classes) == {"ape"}
    np.testing.assert_allclose(found.boxes, expected.pred_boxes.tensor, atol=0.01)
    np.testing.assert_allclose(found.confidences, expected.scores, atol=1e-4)
