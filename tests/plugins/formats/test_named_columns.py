"""Tables in any language and layout: read as the user says, and never guessed at."""

import json
from datetime import time

import pytest

from apezoo.errors import ConfigError, DataError
from apezoo.labels.label_files import read_annotations
from support.labels import film, messages, rows_of, touch, write, write_workbook

BOUT = [("a.mp4", ("andar",), (0.5, 2))]


@pytest.fixture
def read(tmp_path):
    film(tmp_path / "a.mp4", 4)

    def read(text, encoding="utf-8", **options):
        return read_annotations(write(tmp_path / "labels.csv", text, encoding), **options)

    return read


@pytest.mark.parametrize(
    ("times", "unit"),
    [("0,5;2", None), ("500;2000", "ms"), ("5;20", "frames"), ("00:00:30;00:02:00", "mm:ss")],
)
def test_named_columns_in_any_unit(read, times, unit):
    columns = ["video=Arquivo", "behavior=ação", "start=Início", "end=Fim"]
    text = (
        f"# Arquivo; vídeo; nota\nArquivo;Ação;Início;Fim\n# 1 2 3\na.mp4;andar;{times}\n#b;x;0;1"
    )
    annotations = read(text, columns=columns, time_unit=unit)
    assert rows_of(annotations) == BOUT
    assert annotations.columns["labels.csv"]["start"] == ["Início"]
    assert "start with # are left out: 5" in messages(annotations, fatal=False)


def test_a_slip_in_naming_a_column_is_refused(read):
    with pytest.raises(ConfigError, match="No column 'kamera' can be read as the camera"):
        read("video,behaviour\na.mp4,andar", columns={"camera": "kamera"})
    with pytest.raises(ConfigError, match="did you mean 'start'"):
        read("video,behaviour\na.mp4,andar", columns="strat=x")


@pytest.mark.parametrize(
    ("headings", "rows", "what"),
    [
        ("Início;Fim", ["a;x;0;4", "b;y;1;9"], "times"),
        ("開始;長さ", ["a;x;7,5;2", "b;y;1;9"], "times"),
        ("Zeitpunkt", ["a;x;3", "a;y;9"], "times"),
        ("Momento", ["a;x;0:03", "b;y;0:09"], "times"),
        ("Kamera", ["a;x;1", "b;y;2"], "cameras"),
        ("group;Armadilha", ["a;x;2;CT01", "b;y;3;CT01", "c;y;2;CT02"], "cameras"),
        ("Lugar", ["n/a;x;rio", "n/b;y;rio", "s/a;x;morro"], "cameras"),
    ],
)
def test_an_unread_column_that_may_matter_is_refused(read, headings, rows, what):
    text = "\n".join([f"video;behaviour;{headings}", *rows])
    with pytest.raises(DataError, match=f"{headings.split(';')[-1]}' that looks? like {what}"):
        read(text)
    assert read(text, columns=[f"ignore={each}" for each in headings.split(";")]).items


def test_ordinary_extra_columns_are_only_listed(read):
    text = (
        "id,video,behaviour,count,date,time,Temperatura,lat,lon,observer,camera_reaction\n"
        "1,a,sit,2,2024-05-01,14:02,23,6.5,7.25,AB,0\n2,a,eat,1,2024-05-01,14:02,23,6.5,7.25,AB,0\n"
        "3,b,sit,5,2024-05-02,06:30,19,6.6,7.35,CD,1"
    )
    assert len(read(text).columns["labels.csv"]["unread"]) == 9


@pytest.mark.parametrize("heading", ["Caméra", "Camera trap ID", "station"])
def test_a_camera_wins_over_a_group(read, heading):
    videos = read(f"video,behaviour,group,{heading}\na,sit,4,1\nb,eat,5,2").videos
    assert [video.group for video in videos.values()] == ["1", "2"]


@pytest.mark.parametrize("heading", ["attributes", "label"])
def test_flags_beside_a_column_of_names_are_asked_about(read, heading):
    text = f"video,is_blank,is_done,{heading}\na,0,1,feeding\nb,1,1,climbing"
    with pytest.raises(DataError, match=f"may be under '{heading}'"):
        read(text)
    assert read(text, columns=f"behaviour={heading}").labels == ["climbing", "feeding"]
    flags = {"behaviour": ["is_blank", "is_done"]}
    assert read(text, columns=flags).counts() == {"is_blank": 1, "is_done": 2}


@pytest.mark.parametrize(
    ("text", "encoding", "labels"),
    [
        ("video;andar;comer\na;VERDADEIRO;FALSO", "utf-8", ["andar"]),
        ("video,behaviour\na,採食、移動\nb,採食\uff0c移動", "utf-8", ["採食", "移動"]),
        ("video;behaviour\na;кормление\nb;ходьба", "cp1251", ["кормление", "ходьба"]),
        ("video,behaviour\na,理毛\nb,行走", "gbk", ["理毛", "行走"]),
    ],
)
def test_other_languages(read, text, encoding, labels):
    assert read(text, encoding).labels == labels


def test_rows_of_starts_and_stops_are_paired(read):
    header = "When,Observation,Subject,Behavior,Event_Type\n"
    rows = ["0.4,a,Ana,feed,State start", "1,a,Bo,feed,State start", "2,a,Ana,feed,State stop"]
    columns = {"video": "Observation", "start": "When"}
    with pytest.raises(DataError, match="row 3: this state has no end"):
        read(header + "\n".join(rows), columns=columns)
    rows += ["3,a,Bo,Feed,State\xa0stop", "3.5,a,Ana,call,State point", ",,,,total"]
    events = read(header + "\n".join(rows), columns=columns).events
    assert [(each.subject, each.seconds) for each in events] == [
        ("Ana", (0.4, 2)),
        ("Bo", (1, 3)),
        ("Ana", (3.5, 3.5)),
    ]


def test_a_comment_may_name_the_video_and_a_video_may_start_with_a_hash(read, tmp_path):
    text = "# videoName: a.mp4\nAction,StartFrame,EndFrame,StartSecond,EndSecond\nandar,5,20,0.5,2"
    assert rows_of(read(text)) == BOUT
    touch(tmp_path, "#1.mp4")
    assert list(read("video,behaviour\n#1.mp4,sit").videos) == ["#1.mp4"]


def test_typed_minutes_are_named_as_the_cause(cli, tmp_path):
    film(tmp_path / "a.mp4", 4)
    rows = [["video", "behaviour", "start", "end"], ["a.mp4", "sit", time(0, 0), time(0, 3)]]
    book = write_workbook(tmp_path / "labels.xlsx", labels=rows)
    assert "--time-unit mm:ss" in json.loads(cli("check", book, "--json").stdout)["fatal"][0]
    done = cli("check", book, "--time-unit", "mm:ss")
    assert done.exit_code == 0
    assert ["end", "end"] in [line.split() for line in done.stdout.splitlines()]
