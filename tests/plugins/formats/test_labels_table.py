from datetime import time, timedelta

import pytest

from apezoo.errors import DataError
from apezoo.ethogram import Ethogram
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.labels.label_files import read_annotations
from support.labels import film, messages, rows_of, touch, write, write_workbook

CLEAN = """video,behaviour,start,end
Taï/a.mp4,climbing_up,1.5,75.25
Taï/b.mp4,épouillage,0,3
"""
BOUTS = [("Taï/a.mp4", ("climbing_up",), (1.5, 75.25)), ("Taï/b.mp4", ("épouillage",), (0, 3))]


@pytest.fixture
def read(tmp_path):
    touch(tmp_path, "Taï/a.mp4", "Taï/b.mp4", "a.mp4", "b.mp4", "c.mp4")

    def read(text, encoding="utf-8", **options):
        return read_annotations(write(tmp_path / "labels.csv", text, encoding), **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace("1.5", "1,5").replace("75.25", "75,25"),
        CLEAN.replace("1.5", '"1,5"').replace("75.25", '"75,25"'),
        CLEAN.replace("1.5", "00:00:01.500").replace("75.25", "1:15.25"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("climbing_up", "Climbing Up"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("ï", "i\N{COMBINING DIAERESIS}"),
        CLEAN.replace("video,behaviour,start,end", "File Name,BEHAVIOR,Start (s),Stop time"),
        CLEAN.replace("end", "duration").replace("75.25", "73.75"),
        "Season 2, video labels; final\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN,
    ],
)
def test_a_table_as_people_save_it_equals_the_clean_one(read, text):
    annotations = read(text)
    assert rows_of(annotations) == BOUTS
    assert not annotations.multi_label
    assert not messages(annotations, fatal=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert rows_of(read(CLEAN, encoding)) == BOUTS


def test_accents_in_utf8_and_japanese_in_shift_jis(read):
    assert read("video,behaviour\na.mp4,Rië Mâgâ-Vuçsümâ").labels == ["rië_mâgâ_vuçsümâ"]
    assert read("video,behaviour\na.mp4,毛づくろい\n", "cp932").labels == ["毛づくろい"]


def test_a_workbook_with_clock_cells_and_merged_names(tmp_path):
    rows = [
        ["My labels"],
        ["Video", "Behaviour", "Start", "End"],
        [17, "walk", time(0, 0, 1, 500_000), timedelta(seconds=75.25)],
        [None, "sit", 80, 90.5],
    ]
    touch(tmp_path, "17.MP4")
    book = write_workbook(tmp_path / "labels.xlsx", "A3:A4", notes=[["hello"]], labels=rows)
    annotations = read_annotations(book)
    assert rows_of(annotations) == [("17", ("walk",), (1.5, 75.25)), ("17", ("sit",), (80, 90.5))]
    assert annotations.videos["17"].path == tmp_path / "17.MP4"


def test_two_sheets_that_label_one_video_are_not_blended(tmp_path):
    old, new = ([["video", "behaviour"], ["a.mp4", name]] for name in ("walk", "run"))
    book = write_workbook(tmp_path / "labels.xlsx", old=old, corrected=new)
    assert "is in two tables" in messages(read_annotations(book), fatal=True)


@pytest.mark.parametrize(
    "text",
    [
        "video,behaviour\na.mp4,feed\na.mp4,Tool use\nb.mp4,feed",
        'video,behaviour\na.mp4,"feed, tool_use"\nb.mp4,feed',
        "video,behaviours\na.mp4,tool_use; feed\nb.mp4,feed",
        "video,labels\na.mp4,\"['feed', 'tool_use']\"\nb.mp4,['feed']",
        "video,behaviour 1,behaviour 2\na.mp4,feed,tool_use\nb.mp4,feed,NA",
        "video,feed,tool_use,notes\na.mp4,1,1.0,rain\nb.mp4,1,0,",
        "video;Feed;Tool use\na.mp4;x;TRUE\nb.mp4;yes;",
    ],
)
def test_several_labels(read, text):
    annotations = read(text)
    assert rows_of(annotations) == [
        ("a.mp4", ("feed", "tool_use"), None),
        ("b.mp4", ("feed",), None),
    ]
    assert annotations.multi_label
    assert annotations.counts() == {"feed": 2, "tool_use": 1}


def test_all_zeros_is_a_negative_but_all_blank_is_unlabelled(read):
    annotations = read("video,feed,rest\na.mp4,1,0\nb.mp4,0,0\nc.mp4,,")
    assert rows_of(annotations) == [("a.mp4", ("feed",), None), ("b.mp4", (), None)]
    assert "left out: 4" in messages(annotations, fatal=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("video,behaviour\na.mp4,walk\nb.mp4,walk,run", "row 3: there are more cells"),
        ('video,behaviour\na.mp4,"walk\nb.mp4,run\n', "row 2: a quotation mark is never closed"),
        ("video,behaviour\na.mp4,walk\n,run", "row 3: the behaviour has no one video"),
        ("video,behaviour,split\na.mp4,walk,tset", "row 2: 'tset' is no split"),
        ("video,behaviour,start,end\na.mp4,walk,5,2", "row 2: 5 s to 2 s"),
        ("video,behaviour,start,end\na.mp4,walk,5,", "row 2: there is a start but no end"),
        ("video,behaviour,start,end\na.mp4,walk,soon,9", "row 2: 'soon' under 'start'"),
        ("video,behaviour,start,end\na.mp4,walk,0,inf", "row 2: 'inf' under 'end'"),
        ('video,behaviour,start,end\na.mp4,walk,950,"1,200"', "row 2: .* could be thousands"),
        ("video;behaviour;start;end\na.mp4;walk;1,100;1,200.25", "'1,100' .* could be thousands"),
        ("video,behaviour,start_frame,end_frame\na.mp4,walk,1,9", "column 'start_frame'"),
        ("video,behaviour,Behaviour\na.mp4,walk,run", "two columns named"),
        ("video,feed,rest\na.mp4,1,0\nb.mp4,0,1\nc.mp4,2,0", "row 4: '2' under 'feed'"),
        ("video,feed,rest\na.mp4,1,0\nb.mp4,NA,1", "row 3: 'NA' under 'feed'"),
        ("video,behavoiur\na.mp4,walk", "no column of behaviours"),
        ("a.mp4,walk\nb.mp4,run", "needs columns headed video and behaviour"),
        ("name,description\nwalk,Goes along.", "is an ethogram"),
        ("", "is empty"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_row_and_cause(read, text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        ("1,800;8,125", (1.8, 8.125)),
        ("2,5;3,125", (2.5, 3.125)),
        ("950,5;1.200,25", (950.5, 1200.25)),
        ("950;1 200,5 s", (950, 1200.5)),
    ],
)
def test_a_lone_mark_is_decimal(read, times, seconds):
    assert read(f"video;behaviour;start;end\na.mp4;walk;{times}").items[0].seconds == seconds


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.mp4,walk,,train,,\n./A.mp4,walk,,test,,", "two splits (test: row 3, train: row 2)"),
        ("a.mp4,walk,x,,,\na.mp4,walk,y,,,", "two groups"),
        ("a.mp4,walk,,,,\na.mp4,run,,,1,2", "with and without times"),
    ],
)
def test_rows_that_disagree_about_a_video_are_fatal(read, rows, cause):
    assert cause in messages(read("video,behaviour,group,split,start,end\n" + rows), fatal=True)


def test_a_camera_column_is_the_group_unless_the_given_split_crosses_it(read):
    text = "video,behaviour,Camera,split\na.mp4,walk,North 1,train\nb.mp4,walk,{},test"
    assert read(text.format("south")).videos["a.mp4"].group == "north_1"
    crossed = read(text.format("north 1"))
    assert crossed.videos["a.mp4"].group is None
    assert "one camera or site on two sides" in messages(crossed, fatal=False)


def test_only_our_own_formula_guard_is_undone(read, tmp_path):
    touch(tmp_path, "-a.mp4")
    annotations = read("video,behaviour\n'-a.mp4,'=x\nb.mp4,'tis\nc.mp4,'@y")
    assert [row[:2] for row in rows_of(annotations)] == [
        ("-a.mp4", ("=x",)),
        ("b.mp4", ("'tis",)),
        ("c.mp4", ("@y",)),
    ]


def test_corrections_give_each_animal_a_track_with_fixed_boxes(read, tmp_path):
    film(tmp_path / "real.mp4", 4)
    annotations = read(
        "video,track,start_s,end_s,behaviour,left,top,right,bottom\n"
        "real.mp4,1,0,1,walk,0,0,10,10\n"
        "real.mp4,1,2,4,sit,5,2,20,12\n"
        "real.mp4,2,0.5,3,sit,20,0,30,16\n"
        "a.mp4,,0,2,walk,,,,\n"
    )
    assert not annotations.multi_label
    assert [(item.track, item.seconds, item.frames) for item in annotations.items] == [
        (None, (0, 2), None),
        ("1", (0, 1), (0, 9)),
        ("1", (2, 4), (20, 39)),
        ("2", (0.5, 3), (5, 29)),
    ]
    track = annotations.videos["real.mp4"].tracks["1"]
    assert track.stretches() == [(0, 9), (20, 39)]
    assert track.boxes.tolist() == [[0, 0, 10, 10]] * 10 + [[5, 2, 20, 12]] * 20


def test_a_folder_of_tables_named_after_splits(tmp_path):
    touch(tmp_path, "videos/a.mp4", "videos/b.mp4")
    write(tmp_path / "train.csv", "video,behaviour\na.mp4,walk")
    write(tmp_path / "val.csv", "video,behaviour\nb.mp4,walk")
    videos = read_annotations(tmp_path).videos.values()
    assert [video.split for video in videos] == ["train", "validation"]
    write(tmp_path / "old.csv", "video,behaviour\nb.mp4,run")
    assert "two tables that disagree" in messages(read_annotations(tmp_path), fatal=True)


VECTOR = "[1, 0, 0, 0, 1" + ", 0" * 13 + "]"


@pytest.mark.parametrize("row", [f'32836460.mp4,"{VECTOR}"', f"32836460.mp4,{VECTOR}"])
def test_panaf20k_vectors_take_their_order_from_the_named_ethogram(read, row):
    annotations = read(row, ethogram="panaf20k")
    assert rows_of(annotations) == [("32836460.mp4", ("camera_reaction", "feeding"), None)]
    assert (annotations.source, annotations.multi_label) == ("panaf20k", True)
    with pytest.raises(DataError, match="give their order with --ethogram"):
        read(row)
    with pytest.raises(DataError, match=r"row 1: there are 18 .* has 9 behaviours"):
        read(row, ethogram="panaf500")


def test_ones_own_vectors_are_not_called_panaf20k(read):
    assert read(f'a.mp4,"{VECTOR}"', ethogram="panaf20k").source == ""
    with pytest.raises(DataError, match=r"row 1: .* is no list of 0 and 1"):
        read(f'a.mp4,"[1, 2]"\nb.mp4,"{VECTOR}"', ethogram="panaf20k")


def test_a_models_classes_order_a_vector_only_through_their_ethogram(read):
    whole = load_ethogram("panaf20k")
    trained = whole.covering(["camera_reaction", "feeding"])
    assert read(f'a.mp4,"{VECTOR}"', classes=trained).labels == trained.labels
    with pytest.raises(DataError, match="give their order"):
        read(f'a.mp4,"{VECTOR}"', classes=Ethogram.of(sorted(whole.labels), multi_label=True))


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("x1,y1,x2,y2", "5,2,20,12"),
        ("x_min,x_max,y_min,y_max", "5,20,2,12"),
        ("bbox_left,bbox_top,bbox_right,bbox_bottom", "5,2,20,12"),
        ("left,top,width,height", "5,2,15,10"),
    ],
)
def test_a_box_under_other_usual_headings(read, tmp_path, headings, cells):
    film(tmp_path / "real.mp4", 1)
    annotations = read(f"video,behaviour,track,{headings}\nreal.mp4,walk,1,{cells}")
    assert annotations.videos["real.mp4"].tracks["1"].boxes.tolist() == [[5, 2, 20, 12]] * 10
    assert not annotations.problems


@pytest.mark.parametrize(
    ("headings", "cells", "named"),
    [
        ("x,y,w,h", "5,2,15,10", True),
        ("bbox", '"[5, 2, 15, 10]"', True),
        ("left,top,right,botom", "5,2,20,12", True),
        ("left,right", "1,0", False),
        ("width,height", "1920,1080", False),
        ("x,y", "652301,648870", False),
    ],
)
def test_a_box_that_cannot_be_read_for_sure_is_named(read, headings, cells, named):
    annotations = read(f"video,behaviour,{headings}\na.mp4,walk,{cells}")
    assert not annotations.boxed
    assert ("not read as a box" in messages(annotations, fatal=False)) == named


def test_a_few_boxed_rows_do_not_make_it_data_for_crops(read, tmp_path):
    film(tmp_path / "real.mp4", 1)
    text = "video,behaviour,left,top,right,bottom\nreal.mp4,walk,5,2,20,12\n"
    assert read(text).boxed
    assert not read(text + "a.mp4,walk\nb.mp4,sit").boxed
