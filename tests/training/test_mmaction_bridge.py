import csv
import re
from pathlib import Path

import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner

import apezoo
from support.tiny import DIRECTIONS, tiny_recipe

GUIDE = Path(__file__).parents[2] / "docs" / "recipes.md"


@pytest.fixture
def config(clips, tmp_path):
    """The config printed in the guide, pointed at tiny clips and a tiny model."""
    text = re.search(r"```python\n(default_scope.*?)```", GUIDE.read_text(), re.S).group(1)
    (tmp_path / "config.py").write_text(text)
    config = Config.fromfile(tmp_path / "config.py")
    rows = list(csv.DictReader(clips.read_text().splitlines()))
    for loader, split in (("train_dataloader", "train"), ("val_dataloader", "test")):
        lines = [
            f"{row['video']} {list(DIRECTIONS).index(row['behaviour'])}\n"
            for row in rows
            if row["split"] == split
        ]
        (tmp_path / split).write_text("".join(lines))
        config[loader].update(batch_size=6, num_workers=0)
        dataset = config[loader].dataset
        dataset.update(ann_file=str(tmp_path / split), data_prefix={"video": str(clips.parent)})
        for step in dataset.pipeline:
            if step["type"] == "Resize":
                step["scale"] = (32, 32)
    losses = {"wb": {}, "reciprocal-triplet": {"weight": 0.1}}
    config.model.update(recipe=tiny_recipe(losses=losses), labels=list(DIRECTIONS))
    config.optim_wrapper.optimizer = {"type": "AdamW", "lr": 0.01}
    config.train_cfg.update(max_epochs=4, val_interval=4)
    config.update(work_dir=str(tmp_path / "work"), randomness={"seed": 0}, log_level="ERROR")
    return config


def test_a_stock_config_trains_validates_and_resumes(config):
    runner = Runner.from_cfg(config)
    model = runner.train()
    assert runner.message_hub.get_scalar("val/acc/top1").current() > 0.6
    assert model.recogniser.head.gallery_targets.sum(0).tolist() == [4, 4, 4]

    config.resume = True
    config.experiment_name = "again"
    resumed = Runner.from_cfg(config).train()
    assert torch.equal(resumed.recogniser.head.gallery, model.recogniser.head.gallery)


def test_a_config_without_the_hook_is_told_so(config):
    config.custom_hooks = []
    with pytest.raises(apezoo.ApezooError, match="ApezooHook"):
        Runner.from_cfg(config).train()
