from apezoo.labels.label_files import read_annotations
from support.labels import film, messages, write
from support.results import survey


def test_corrections_do_not_label_the_next_cards_namesake(tmp_path):
    results = survey(tmp_path)
    key = results["north/pair.mp4"].footage
    table = write(
        tmp_path / "corrections.csv",
        "video,start_s,end_s,behaviour,footage,videos_folder\n"
        f"north/pair.mp4,0,2,walking,{key},{results.root}\n"
        f"north/tool.mp4,0,2,sitting,,{results.root}\n",
    )
    assert not read_annotations(table).problems
    for name in ("north/pair.mp4", "north/tool.mp4"):
        film(results.root / name, 4, shade=200)
    assert "(north/pair.mp4)" in messages(read_annotations(table), fatal=True)


def decisions(results, name, *rows):
    """Rows of track, start, end, behaviour, box and the second of the decision, on the pair."""
    facts = f"{results['north/pair.mp4'].footage},{results.root}"
    header = "video,track,start_s,end_s,behaviour,left,top,right,bottom,reviewed_at"
    lines = (f"north/pair.mp4,{row},2026-01-01T00:00:0{at}Z,{facts},test\n" for row, at in rows)
    return write(results.folder / name, f"{header},footage,videos_folder,split\n{''.join(lines)}")


def bouts(annotations):
    return [(item.track, *item.seconds, *item.behaviours) for item in annotations.items]


def test_a_bouts_rows_are_one_item_whose_box_moves(tmp_path):
    rows = [(f"1,{n / 2},{n / 2 + 0.5},walking,{n},2,{n + 10},14", 1) for n in range(8)]
    table = decisions(survey(tmp_path), "corrections.csv", *rows, ("missed 1,0,4,sitting,,,,", 2))
    annotations = read_annotations(table)
    assert bouts(annotations) == [("1", 0, 4, "walking")]
    video = annotations.videos["north/pair.mp4"]
    assert video.tracks["1"].boxes[::5, 0].tolist() == list(range(8))
    assert video.split == "test"


def test_the_later_table_wins_in_a_folder_that_has_moved(tmp_path):
    results = survey(tmp_path / "before")
    # The first was made on a run that numbered this animal otherwise.
    decisions(results, "corrections-old.csv", ("7,1,4,walking,22,0,32,16", 1))
    later = ("2,1,2,,22,0,32,16", 2), ("2,3,4,Tool Use,22,0,32,16", 3)
    decisions(results, "corrections-review.csv", *later)
    annotations = read_annotations((tmp_path / "before").rename(tmp_path / "after") / "out")
    assert bouts(annotations) == [("2", 2, 3, "walking"), ("2", 3, 4, "tool_use")]
    assert not messages(annotations, fatal=True)


def test_a_track_rejected_in_later_data_is_not_trained_on(tmp_path):
    results = survey(tmp_path)
    rows = ("1,0,4,walking,0,2,20,14", 1), ("2,1,4,sitting,22,0,32,16", 1)
    earlier = decisions(results, "first.csv", *rows)
    later = write(
        tmp_path / "second.csv",
        "video,track,start_s,end_s,behaviour,review,reviewed_at,videos_folder\n"
        f"north/pair.mp4,2,1,4,,excluded,,{results.root}\n",
    )
    assert bouts(read_annotations([earlier, later])) == [("1", 0, 4, "walking")]
