"""Only the study animal gets behaviours, and nothing gets one from a blank or slow clip."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import apezoo
from apezoo.errors import DataError
from support.tiny import moving_patch, write_video

KINDS = ["chimpanzee", "elephant", "nothing"]


class ByHeight(apezoo.Namer):
    """Each third of the frame, from the top, has its own kind."""

    def chances(self, video, track, species, compute):
        yield {KINDS[int(3 * track.boxes[0, 1] / video.height)]: 1.0}


def walkers(path, *kinds):
    frames = np.full((24, 96, 96, 3), 30, np.uint8)
    for number, frame in enumerate(frames):
        for kind in kinds:
            top = 8 + 32 * KINDS.index(kind)
            frame[top : top + 14, 8 + number : 22 + number] = 200
    return write_video(path, list(frames))


@pytest.fixture
def of_apes(model, monkeypatch):
    monkeypatch.setattr("apezoo_plugins.species.pictured.Pictured", ByHeight)
    made = model.manifest.provenance.model_copy(update={"status": "trained"})
    changes = {"provenance": made, "ethogram": replace(model.ethogram, species="great ape")}
    return apezoo.Model(model.recogniser, model.manifest.model_copy(update=changes))


def test_other_animals_are_kept_but_enter_no_bout(of_apes, tmp_path):
    for name, kinds in {"all": KINDS, "other": KINDS[1:], "rock": KINDS[2:]}.items():
        walkers(tmp_path / "in" / f"{name}.mp4", *kinds)
    apezoo.predict(of_apes, tmp_path / "in", tmp_path / "out", detector="bright")
    videos, tracks, bouts = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv") for n in ("videos", "tracks", "bouts")
    )
    assert videos.status.tolist() == ["ok", "other_animals", "no_animals"]
    assert videos.species.fillna("").tolist() == ["chimpanzee", "elephant", ""]
    assert sorted(tracks[tracks.video == "all.mp4"].species) == KINDS
    assert (set(bouts.species), bouts.duration_s.sum()) == ({"chimpanzee"}, pytest.approx(1))


@pytest.mark.parametrize(
    ("species", "scored"), [("elephants", 1), ("any", 2), ("all", 3), ("bat", 0)]
)
def test_the_user_chooses_the_study_animal(of_apes, tmp_path, species, scored):
    found = of_apes.predict(walkers(tmp_path / "a.mp4", *KINDS), detector="bright", species=species)
    assert found.windows.track.nunique() == scored


def test_tracks_that_the_user_gives_are_not_questioned(of_apes, tmp_path):
    rock = apezoo.Track("1", np.arange(24), np.tile([8.0, 72, 22, 86], (24, 1)))
    assert of_apes.predict(walkers(tmp_path / "a.mp4", "nothing"), [rock]).video.status == "ok"


def detection(top, name):
    found = {"category": "1", "conf": 0.9, "frame_number": 0, "bbox": [0.08, top, 0.15, 0.15]}
    return found | {"classifications": [[name, 0.9]]}


CHIMP = "x;mammalia;primates;hominidae;pan;troglodytes;chimpanzee"
FILES = {
    "md.json": {
        "classification_categories": {"1": "African elephant", "2": "chimpanzee"},
        "images": [
            {"file": "D:\\a.mp4", "detections": [detection(0.08, "1"), detection(0.42, "2")]}
        ],
    },
    "old.json": {
        "predictions": [{"filepath": "f/a.mp4/1.jpg", "prediction": CHIMP, "prediction_score": 0.9}]
    },
    "new.json": {
        "predictions": [
            {
                "filepath": "a.mp4/1.jpg",
                "detections": [{"processed_classification": {"class": CHIMP, "score": 0.9}}],
            }
        ]
    },
    "zamba.csv": "filepath,blank,chimpanzee_bonobo,hog\nvids/a.mp4,0.1,0.0,0.9\n",
    "names.csv": "filepath,0\na.mp4,aardvark\n",
}


@pytest.mark.parametrize(
    ("name", "species"),
    list(
        zip(
            FILES,
            [
                ["elephant", "chimpanzee"],
                *([each] * 2 for each in ("chimpanzee", "chimpanzee", "pig", "aardvark")),
            ],
            strict=True,
        )
    ),
)
def test_species_from_another_programs_file(of_apes, tmp_path, name, species):
    file = tmp_path / name
    file.write_text(FILES[name] if name.endswith("csv") else json.dumps(FILES[name]))
    found = of_apes.predict(walkers(tmp_path / "a.mp4", *KINDS[:2]), detector="bright", namer=file)
    assert [
        t.species.name for t in sorted(found.video.tracks, key=lambda t: t.boxes[0, 1])
    ] == species
    with pytest.raises(DataError, match="give the file that belongs"):
        of_apes.predict(walkers(tmp_path / "b.mp4", *KINDS[:2]), detector="bright", namer=file)


def test_a_blank_clip_has_no_animals_but_a_still_one_is_kept(model, tmp_path):
    noise = np.random.default_rng(0).normal(40, 2, (24, 96, 160, 3)).astype(np.uint8)
    clips = {"no_animals": list(noise), "ok": moving_patch((0, 0), 24)}
    for status, frames in clips.items():
        assert model.predict(write_video(tmp_path / "a.mp4", frames), "none").video.status == status
    assert model.predict(write_video(tmp_path / "a.mp4", list(noise * 0)), "none").bouts.empty


@pytest.mark.parametrize(
    ("frames", "rate", "cause"), [(9, 1, "1 frames a second"), (1, 24, "single picture")]
)
def test_footage_too_slow_for_motion_is_not_scored(model, tmp_path, frames, rate, cause):
    with pytest.raises(DataError, match=f"{cause}.* needs motion"):
        model.predict(write_video(tmp_path / "a.mp4", moving_patch((1, 0), frames), rate), "none")
