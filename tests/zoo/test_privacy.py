import getpass
import re
import shutil

import pytest
import yaml

import apezoo
from apezoo.errors import ConfigError, OutputError
from apezoo.zoo.privacy import path_in
from support.published import save_bert
from support.tiny import TinyEncoder, tiny_recipe

SECRET = "hushhush"


class Started(TinyEncoder):
    def __init__(self, shape, *, note: str = ""):
        super().__init__(shape)

    def load_pretrained(self, source):
        pass


def test_no_path_folder_or_user_is_saved_or_published(hub, clips, tmp_path, monkeypatch):
    """Everything that the user names holds SECRET, through training and then fine-tuning."""
    for variable in ("LOGNAME", "USER"):
        monkeypatch.setenv(variable, f"{SECRET}user")
    assert SECRET in getpass.getuser()
    site = tmp_path / f"{SECRET} 5.8N 7.3W"
    for camera in clips.parent.glob("camera*"):
        shutil.copytree(camera, site / f"{SECRET}{camera.name}")
    monkeypatch.chdir(site)
    labels = site / f"{SECRET}.csv"
    labels.write_text(clips.read_text().replace("camera", f"{SECRET}camera"))
    behaviours = {"across": [f"As in {site}/a.mp4", "Moves."], "down": ["Falls."], "still": ["No."]}
    listed = [{"name": name, "descriptions": texts} for name, texts in behaviours.items()]
    ethogram = site / f"{SECRET}-ethogram.yaml"
    ethogram.write_text(yaml.safe_dump({"source": f"{SECRET}/manual", "behaviours": listed}))
    (site / f"{SECRET}-weights").touch()
    save_bert(site / f"{SECRET}-bert")
    apezoo.register("encoders", "started", Started)
    recipe = tiny_recipe(
        summary=SECRET,
        ethogram=str(ethogram),
        streams={"rgb": {"type": "rgb", "encoder": "started"}},
        weights={"rgb": f"{SECRET}-weights"},
        head={"type": "query-decoder", "width": 16, "layers": 1, "heads": 2, "mlp": 16},
        queries={"type": "bert", "model": f"{SECRET}-bert", "text": "descriptions"},
    )
    (site / f"{SECRET}.yaml").write_text(yaml.safe_dump(recipe))
    brief = {"train.epochs": 1}
    apezoo.train(site / f"{SECRET}.yaml", labels, f"{SECRET}-run", overrides=brief)
    monkeypatch.setattr("apezoo.training.run_outputs.draw_run", lambda *_: None)
    apezoo.train(f"{SECRET}-run/model", labels, f"{SECRET}-tuned", overrides=brief)

    for run in (f"{SECRET}-run", f"{SECRET}-tuned"):
        apezoo.load(site / run).push_to_hub("lab/apes")
        saved = [path.read_bytes() for path in (site / run / "model").rglob("*.*")]
        assert len(saved) >= 3
        for content in [*saved, *hub.repos["lab/apes"].files.values()]:
            assert not re.search(f"{SECRET}|{tmp_path.name}|5\\.8N".encode(), content)
        assert not [name for name in hub.repos["lab/apes"].files if "inputs" in name]


def test_a_plugins_path_option_is_refused_before_training():
    apezoo.register("encoders", "started", Started)
    encoder = {"type": "started", "note": "/data/site/a"}
    with pytest.raises(ConfigError, match="is a path"):
        apezoo.build(tiny_recipe(streams={"rgb": {"type": "rgb", "encoder": encoder}}))


def test_a_path_written_into_the_card_is_not_published(hub, saved):
    with (saved / "README.md").open("a") as card:
        card.write("\nTrained on D:\\traps\\site 4.\n")
    with pytest.raises(OutputError, match="names a file or folder"):
        apezoo.load(saved).push_to_hub("lab/apes")
    assert hub.requests == []


@pytest.mark.parametrize(
    "text", ["/home/a/b", "see ~/clips", "C:\\a", "\\\\server\\a", "../a", "s3://a", "cam 1.MP4"]
)
def test_paths_are_found(text):
    assert path_in(text)


@pytest.mark.parametrize(
    "text", ["up/down", "and/or left/right", "https://example.org/a/b.pdf", "10.5523/bris.1", "1/2"]
)
def test_prose_is_not_taken_for_a_path(text):
    assert not path_in(text)
