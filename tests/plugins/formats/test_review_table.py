from apezoo.labels.label_files import read_annotations
from apezoo.reports.clips import footage_key
from support.labels import film, messages, write
from support.results import survey


def test_corrections_do_not_label_the_next_cards_namesake(tmp_path):
    results = survey(tmp_path)
    key = footage_key(results["north/pair.mp4"])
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
