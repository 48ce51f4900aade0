import pytest

from apezoo.errors import ConfigError
from apezoo.tracking.species_choice import choose_species
from apezoo.tracking.species_list import load_species, scientific_name


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Chimpanzees", ["chimpanzee"]),
        ("Pan troglodytes verus", ["chimpanzee"]),
        ("chimpanzee_bonobo", ["chimpanzee"]),
        ("western lowland gorilla", ["gorilla"]),
        ("great ape", ["chimpanzee", "gorilla", "orangutan"]),
        ("apes", ["chimpanzee", "gorilla", "orangutan", "gibbon"]),
        ("red river hog", ["pig"]),
        ("elephant shrew", []),
        ("blank", ["nothing"]),
    ],
)
def test_what_a_name_means(text, meant):
    assert [kind.name for kind in load_species().meant_by(text)] == meant


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mine.yaml", "- sifaka\n- {name: fossa, scientific_name: Cryptoprocta ferox}"),
        ("mine.csv", "My site;\n\nSpecies;Scientific name\nsifaka;NA\nfossa;Cryptoprocta ferox\n"),
    ],
)
def test_a_users_list_gains_nothing_as_a_choice(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    listed = load_species(tmp_path / name)
    assert [kind.name for kind in listed.species] == ["sifaka", "fossa", "nothing"]
    assert listed.meant_by("Cryptoprocta ferox")[0].name == "fossa"


def test_an_unlisted_study_animal_joins_the_list_but_a_slip_is_refused():
    assert choose_species("lemur").suiting([], detected=True).study.names == {"lemur"}
    with pytest.raises(ConfigError, match="did you mean 'gorilla'"):
        choose_species("gorila")


def test_scientific_names():
    assert (scientific_name("chimpanzee"), scientific_name("yeti")) == ("Pan troglodytes", "")
