import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.tracking.species_pooling import Evidence, Study, over_clip, over_track

FAMILIES = {"chimpanzee": "ape", "gorilla": "ape"}
CHIMPS = Study({"chimpanzee"}, FAMILIES)
CLEAR = Evidence({"chimpanzee": 0.95, "nothing": 0.05}, 0.2)
HIDDEN = Evidence({"chimpanzee": 0.3, "pig": 0.3, "nothing": 0.4}, 0.2)


def names(*tracks, study=CHIMPS):
    return [(each.name, each.study) for each in over_clip(tracks, study)]


def test_a_half_hidden_ape_is_kept_only_among_clear_ones():
    assert names(HIDDEN) == [("nothing", False)]
    assert over_clip([HIDDEN], CHIMPS)[0].doubtful
    assert names(CLEAR, HIDDEN) == [("chimpanzee", True)] * 2


def test_company_turns_no_tree_or_elephant_into_an_ape():
    elephant = Evidence({"elephant": 0.98, "chimpanzee": 0.02}, 0.2)
    assert [study for _, study in names(CLEAR, HIDDEN._replace(size=0.8), elephant)] == [
        True,
        False,
        False,
    ]


def test_a_small_patch_is_a_stump_unless_it_travels_or_has_company():
    small = Evidence({"chimpanzee": 0.9, "nothing": 0.1}, 0.08)
    assert names(small, small) == [("nothing", False)] * 2
    assert names(small._replace(travel=2)) == [("chimpanzee", True)]
    assert names(small, CLEAR)[0] == ("chimpanzee", True)


def test_another_ape_must_be_clear_to_be_left_out():
    assert names(Evidence({"gorilla": 0.6, "chimpanzee": 0.4})) == [("chimpanzee", True)]
    assert names(Evidence({"gorilla": 0.97, "chimpanzee": 0.03})) == [("gorilla", False)]


def test_looking_stops_once_it_is_settled():
    looks = iter([{"elephant": 1.0}, {"chimpanzee": 1.0}])
    assert over_track(looks, CHIMPS) == {"elephant": 1.0}
    unsettled = [{"chimpanzee": 0.5, "pig": 0.5}, {"chimpanzee": 0.9, "pig": 0.1}]
    assert over_track(unsettled, CHIMPS)["chimpanzee"] == pytest.approx(0.7)


chances = st.dictionaries(
    st.sampled_from([*FAMILIES, "pig", "nothing"]), st.floats(0.01, 1), min_size=1
)


@given(st.lists(st.builds(Evidence, chances, st.floats(0.01, 1), st.floats(0, 3)), max_size=5))
def test_the_order_of_tracks_changes_no_verdict(tracks):
    forwards, backwards = over_clip(tracks, CHIMPS), over_clip(tracks[::-1], CHIMPS)[::-1]
    assert [each.score for each in forwards] == pytest.approx([each.score for each in backwards])
    assert all(
        0 <= each.score <= 1 + 1e-9 and each.study == (each.name == "chimpanzee")
        for each in forwards
    )
