import pytest

from apezoo.ethogram import label_key
from apezoo.labels.ethogram_files import load_ethogram


@pytest.mark.parametrize(
    ("name", "size", "multi_label"),
    [("panaf500", 9, False), ("panaf20k", 18, True), ("gorilla", 12, False)],
)
def test_every_behaviour_is_described_and_credited(name, size, multi_label):
    ethogram = load_ethogram(name)
    assert (len(ethogram), ethogram.multi_label) == (size, multi_label)
    assert all(behaviour.descriptions for behaviour in ethogram)
    assert "model-written" in ethogram.source.lower()
    assert ethogram.species
    assert ethogram.licence
    words = [label_key(word) for each in ethogram for word in (each.name, *each.synonyms)]
    assert len(set(words)) == len(words)


def test_panaf20k_keeps_the_order_in_which_label_vectors_are_read():
    assert " ".join(load_ethogram("panaf20k").labels) == (
        "camera_reaction tool_use object_carrying bipedal feeding chimp_carrying vocalisation "
        "climbing aggression travel sex piloerection social_interaction grooming display "
        "cross_species_interaction resting playing"
    )
