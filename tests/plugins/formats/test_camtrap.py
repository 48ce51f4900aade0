import csv
import json
from pathlib import Path

import pytest

import apezoo
from apezoo.errors import DataError, OutputError
from apezoo.files.tables import Table
from apezoo_plugins.formats.camtrap.camtrap_writer import COLUMNS
from apezoo_plugins.formats.camtrap.media import match_media
from support.exports import survey
from support.labels import write
from support.results import describe, scored, store, sure_of
from support.studies import correct, mark

HEADER = [*COLUMNS[:7], "scientificName", *COLUMNS[7:-1]]
OWN = ",".join(HEADER) + '\r\n"o1",d1,m1,,,media,animal,Pan troglodytes,2,,human,,,," a, b "'
MEDIA = """mediaID,deploymentID,timestamp,filePath
m1,d1,2024-05-30T23:59:59+02:00,media/north/IMG_0001.AVI
m2,d2,2024-06-01T08:00:00Z,media/south/IMG_0001.AVI
"""


def package(folder, media=MEDIA, observations=OWN, **paths):
    tables = {"deployments": "deploymentID\nd1\nd2\n", "media": media, "observations": observations}
    for name, text in tables.items():
        write(folder / f"{name}.csv", text)
    resources = [{"name": n, "path": paths.get(n, f"{n}.csv"), "hash": "0"} for n in tables]
    write(folder / "datapackage.json", json.dumps({"name": "survey", "resources": resources}))
    return folder


def added(export):
    with (export.path / "observations.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))[1:]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_observations_are_added_to_a_copy(tmp_path):
    results, mine = survey(tmp_path), package(tmp_path / "package")
    before = contents(mine)
    export = apezoo.export(results, "camtrap-dp", package=mine)
    after = contents(export.path)
    assert contents(mine) == before
    assert after["media.csv"] == before["media.csv"]
    assert after["observations.csv"].startswith(before["observations.csv"] + b"\r\n")
    assert "hash" not in json.loads(after["datapackage.json"])["resources"][2]
    rows = added(export)
    keys = "mediaID", "observationType", "behavior", "eventStart", "eventEnd"
    assert [[row[key] for key in keys] for row in rows] == [
        ["m1", "animal", "sitting", "2024-05-30T23:59:59+02:00", "2024-05-31T00:00:01+02:00"],
        ["m1", "animal", "walking", "2024-05-31T00:00:01+02:00", "2024-05-31T00:00:03+02:00"],
        ["m1", "animal", "tool_use", "2024-05-31T00:00:00+02:00", "2024-05-31T00:00:01+02:00"],
        ["m2", "blank", "", "2024-06-01T08:00:00+00:00", "2024-06-01T08:00:04+00:00"],
    ]
    assert rows[0]["observationTags"] == "startSeconds:0.0|endSeconds:2.0|track:1|trackClass:bear"
    assert {(row["scientificName"], row["classificationMethod"]) for row in rows} == {
        ("", "machine")
    }
    assert len({row["observationID"] for row in rows}) == 4
    assert added(apezoo.export(results, "camtrap-dp", tmp_path / "b", package=export.path)) == rows
    with pytest.raises(OutputError):
        apezoo.export(results, "camtrap-dp", mine, package=mine)


def test_species_and_corrections_are_carried(tmp_path):
    results = survey(tmp_path)
    video = results["north/IMG_0001.AVI"]
    marks = [
        mark(video, "1", labels=["sitting"], species="chimpanzee"),
        mark(video, "Jiré", species="person"),
    ]
    export = apezoo.export(correct(results, marks), "camtrap-dp", package=package(tmp_path / "p"))
    keys = "observationType", "scientificName", "behavior", "classificationMethod"
    assert [[row[key] for key in keys] for row in added(export)] == [
        ["animal", "Pan troglodytes", "sitting", "human"],
        ["human", "Homo sapiens", "", "human"],
        ["blank", "", "", "machine"],
    ]


def test_a_label_stays_text_and_a_whole_frame_has_no_count(tmp_path):
    model = describe(["=1+1|x", "b", "c"])
    video = scored(tmp_path, "north/IMG_0001.AVI", model, [(None, sure_of(0))])
    results = store(tmp_path / "out", tmp_path, model, [video])
    [row] = added(apezoo.export(results, "camtrap-dp", package=package(tmp_path / "package")))
    assert (row["behavior"], row["count"]) == ("'=1+1¦x", "")


def test_a_video_that_the_package_lacks_is_named(cli, tmp_path):
    mine = package(tmp_path / "package", MEDIA.replace("south", "west"))
    done = cli("export", survey(tmp_path).folder, "--format", "camtrap-dp", "--package", mine)
    assert done.exit_code == 1
    assert "fits south/IMG_0001.AVI, so they are left out" in done.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"media": MEDIA.replace("+02:00", "")}, "row 2: .* no time with a zone"),
        ({"media": MEDIA.replace("IMG", "DSC")}, "fits any of the videos"),
        ({"observations": OWN.replace("behavior", "behaviour")}, "lacks the column behavior"),
        ({"observations": ""}, "lacks the column observationID"),
        ({"deployments": "../package/deployments.csv"}, "no CSV file of deployments"),
    ],
)
def test_an_unusable_package_is_refused(tmp_path, change, cause):
    results = survey(tmp_path)
    with pytest.raises(DataError, match=cause):
        apezoo.export(results, "camtrap-dp", package=package(tmp_path / "package", **change))
    assert not list(results.folder.glob("exports/*"))


@pytest.mark.parametrize(
    ("rows", "root", "expected"),
    [
        (["d,A/IMG_1.AVI,", "d,b/img_1.avi,"], "/v/b", {"IMG_1.AVI": "1"}),
        (["d,a/IMG_1.AVI,"], "/v/b", {"IMG_1.AVI": None}),
        (["d,a/DCIM/IMG_1.AVI,"], "/v/b", {"DCIM/IMG_1.AVI": None}),
        (["d,2024/a/IMG_1.AVI,"], "/v", {"a/IMG_1.AVI": "0", "b/IMG_1.AVI": None}),
        (["d,media/IMG_1.AVI,"], "/v", {"a/IMG_1.AVI": "0"}),
        (["d,media/IMG_1.AVI,"], "/v", {"a/IMG_1.AVI": None, "b/IMG_1.AVI": None}),
        (["d,x/pool-at-dawn.mp4,"], "/v", {"y/pool-at-dawn.mp4": "0"}),
        (
            ["a,https://example.org/7/file,IMG_1.AVI", "b,https://example.org/8/file,IMG_1.AVI"],
            "/v",
            {"a/DCIM/IMG_1.AVI": "0", "b/IMG_1.AVI": "1", "c/IMG_1.AVI": None},
        ),
    ],
)
def test_videos_are_matched_to_media_without_guessing(rows, root, expected):
    header = ["mediaID", "timestamp", "deploymentID", "filePath", "fileName"]
    cells = [(n, [str(n), "2024-01-01T00:00:00Z", *row.split(",")]) for n, row in enumerate(rows)]
    table = Table("media.csv", "", ",", [], header, cells)
    found = match_media(table, {name: Path(root, name) for name in expected})
    assert {name: found[name].id if name in found else None for name in expected} == expected
