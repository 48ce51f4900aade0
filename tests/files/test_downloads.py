import random

import pytest

from apezoo.errors import DataError, OutputError, WeightsError
from apezoo.files import downloads
from apezoo.files.downloads import download_file
from apezoo.model.pretrained import published_file
from support.deposit import loopback_deposit

CLIPS = {
    "train": ["ACP000aaaa", "Zb9000bbbb"],
    "validation": ["ACP000cccc"],
    "test": ["ACP000dddd"],
}
FILES = {
    name: random.Random(name).randbytes(4000)
    for split, clips in CLIPS.items()
    for clip in clips
    for name in (f"annotations/{split}/{clip}.json", f"videos/{clip}.mp4")
}
VIDEO = "videos/ACP000cccc.mp4"
DOWN = [503] * 3


@pytest.fixture
def deposit(monkeypatch):
    monkeypatch.setattr(downloads, "PAUSES_S", (0, 0, 0))
    with loopback_deposit(FILES) as server:
        monkeypatch.setenv("APEZOO_PANAF500_URL", server.url)
        yield server


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return {name: data for name, data in found.items() if name not in ("LICENCE.txt", ".lock")}


def starts(deposit):
    return [start for name, start in deposit.requests if name == VIDEO and start is not None]


def test_the_copy_is_exact_and_a_second_run_needs_no_network(cli, deposit, tmp_path):
    result = cli("download", "panaf500", "--out", tmp_path)
    assert (result.exit_code, contents(tmp_path)) == (0, FILES)
    assert "4 annotated videos" in result.stdout
    assert "lists 4 videos, where PanAf500 has 500" in result.stderr
    assert "Non-Commercial Government Licence v2" in (tmp_path / "LICENCE.txt").read_text()
    deposit.requests.clear()
    assert cli("download", "panaf500", "--out", tmp_path).exit_code == 0
    assert deposit.requests == []


def test_the_licence_comes_first_and_can_be_declined(cli, deposit, tmp_path, monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    result = cli("download", "panaf500", "--out", tmp_path / "data", input="n\n")
    assert result.stderr.index("non-commercial purposes only") < result.stderr.index("Download")
    assert (result.exit_code, deposit.requests, list(tmp_path.iterdir())) == (1, [], [])


def test_cut_connections_carry_on_where_they_stopped(cli, deposit, tmp_path):
    deposit.faults[VIDEO] = ["cut"] * 5
    assert cli("download", "panaf500", "--out", tmp_path).exit_code == 0
    assert starts(deposit) == [0, 2000, 3000, 3500, 3750, 3875]
    assert contents(tmp_path) == FILES


def test_an_interrupted_download_is_no_data_set_until_it_is_repeated(cli, deposit, tmp_path):
    deposit.faults[VIDEO] = ["cut", *DOWN]
    result = cli("download", "panaf500", "--out", tmp_path)
    assert result.exit_code == 2
    assert "run the command again" in result.stderr
    assert not (tmp_path / VIDEO).exists()
    assert not (tmp_path / "annotations").exists()

    deposit.requests.clear()
    assert cli("download", "panaf500", "--out", tmp_path).exit_code == 0
    fetched = [request for request in deposit.requests if not request[0].endswith("/")]
    assert fetched == [(VIDEO, 2000), ("videos/ACP000dddd.mp4", 0)]
    assert contents(tmp_path) == FILES


def test_deleted_files_are_fetched_again(cli, deposit, tmp_path):
    cli("download", "panaf500", "--out", tmp_path)
    for name in (VIDEO, "annotations/test/ACP000dddd.json"):
        (tmp_path / name).unlink()
    cli("download", "panaf500", "--out", tmp_path)
    assert contents(tmp_path) == FILES


@pytest.mark.parametrize("change", ["content", "no ranges", "part is whole"])
def test_a_part_that_cannot_be_continued_is_never_spliced(deposit, tmp_path, change):
    deposit.faults[VIDEO] = ["cut", *DOWN]
    with pytest.raises(DataError, match="answered 503"):
        download_file(deposit.url + VIDEO, tmp_path / "a.mp4")
    if change == "content":
        deposit.files[VIDEO] = FILES[VIDEO][::-1]
    elif change == "no ranges":
        deposit.ranges = False
    else:
        (tmp_path / ".a.mp4.part").write_bytes(FILES[VIDEO])
    download_file(deposit.url + VIDEO, tmp_path / "a.mp4")
    assert contents(tmp_path) == {"a.mp4": deposit.files[VIDEO]}


def test_a_server_that_always_cuts_and_has_no_ranges_is_given_up_on(deposit, tmp_path):
    deposit.ranges, deposit.faults[VIDEO] = False, ["cut"] * 50
    with pytest.raises(DataError, match="could not be downloaded"):
        download_file(deposit.url + VIDEO, tmp_path / "a.mp4")
    assert len(deposit.requests) == 4


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        (VIDEO, "page", "a web page in place of the file"),
        (VIDEO, 404, "answered 404"),
        ("annotations/test/", "page", "lists no annotation files"),
    ],
)
def test_a_wrong_answer_is_named_and_not_kept(cli, deposit, tmp_path, name, fault, message):
    deposit.faults[name] = [fault]
    result = cli("download", "panaf500", "--out", tmp_path)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / VIDEO).exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["panaf20k"], "fetched by hand"),
        (["panaf50"], "did you mean 'panaf500'"),
        (["panaf500", "--mirror", "folder"], "no web address"),
        (["panaf500"], "holds other files"),
    ],
)
def test_a_wrong_call_changes_nothing(cli, deposit, tmp_path, words, message):
    (tmp_path / "LICENCE.txt").write_text("mine")
    result = cli("download", *words, "--out", tmp_path)
    assert (result.exit_code, deposit.requests) == (2, [])
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_unwritable_place_is_named(deposit, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="Cannot write"):
        download_file(deposit.url + VIDEO, tmp_path / "file" / "a.mp4")


def test_published_weights_are_fetched_once(deposit, tmp_path, monkeypatch):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path))
    deposit.faults[VIDEO] = ["cut", *DOWN]
    with pytest.raises(WeightsError):
        published_file(deposit.url + VIDEO)
    for _ in range(2):
        assert published_file(deposit.url + VIDEO).read_bytes() == FILES[VIDEO]
    assert starts(deposit) == [0, 2000]
