import pytest

from apezoo import ApezooError
from apezoo.ethogram import Behaviour
from apezoo.labels.ethogram_files import load_ethogram
from support.labels import write, write_project, write_workbook

BEHAVIOURS = (Behaviour("Groom", ("Picks hair.",)), Behaviour("Rest"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.yaml", "behaviours:\n- {name: Groom, descriptions: [Picks hair.]}\n- name: Rest"),
        ("e.yaml", "Behaviors:\n- {Name: Groom, Description: Picks hair.}\n- Rest"),
        ("e.yaml", "behaviours:\n  Groom: Picks hair.\n  Rest:"),
        ("e.yml", "Groom: {definition: Picks hair.}\nRest: ''"),
        ("e.yaml", "- Groom: Picks hair.\n- Rest"),
        ("e.csv", "behaviour,description\nGroom,Picks hair.\nRest,"),
        ("e.csv", "Our ethogram\n\nDefinition;Category;Play Element\nPicks hair.;a;Groom\n;b;Rest"),
        ("e.tsv", "Behavior code\tKey\tDescription\nGroom\tg\tPicks hair.\nRest\tr\t"),
    ],
)
def test_the_forms_that_people_write(tmp_path, name, text):
    ethogram = load_ethogram(str(write(tmp_path / name, text)))
    assert (ethogram.name, ethogram.behaviours) == ("e", BEHAVIOURS)


def test_settings_and_synonyms(tmp_path):
    text = """name: mine
species: Pan paniscus
license: CC0
multi-label: yes
behaviors: [{name: Groom, synonyms: "preen, allogroom"}]"""
    ethogram = load_ethogram(write(tmp_path / "e.yaml", text))
    assert (ethogram.name, ethogram.species, ethogram.licence) == ("mine", "Pan paniscus", "CC0")
    assert ethogram.multi_label
    assert ethogram.find("Allogroom").name == "Groom"
    assert load_ethogram(ethogram) is ethogram


def test_a_workbook_and_a_boris_project(tmp_path):
    rows = [["Name", "Description", "Synonyms"], ["Groom", "One.", "a; b"], ["Groom", "Two."]]
    book = write_workbook(tmp_path / "e.xlsx", notes=[["hello"]], main=rows)
    assert load_ethogram(book).behaviours == (Behaviour("Groom", ("One.", "Two."), ("a", "b")),)
    assert load_ethogram(write_project(tmp_path / "p.boris")).labels == ["Groom", "Feed", "Hoot"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("e.yaml", "species: Gorilla", "lists no behaviours"),
        ("e.yaml", "speceis: Gorilla\nbehaviours: [a]", "did you mean 'species'"),
        ("e.yaml", "behaviours: [{name: a, descripton: b}]", "did you mean 'descriptions'"),
        ("e.yaml", "behaviours: [{description: b}]", "has no name"),
        ("e.yaml", "behaviours: [a, no]", "put it in quotation marks"),
        ("e.yaml", "behaviours: [a, a]", "repeated"),
        ("e.csv", "behaviour,description\n,Picks hair.", "row 2: a description has no behaviour"),
        ("e.csv", "Groom,Picks hair.", "no ethogram's header"),
        ("e.xlsx", "not a workbook", "not a readable workbook"),
        ("e.boris", "{}", "no whole BORIS project"),
    ],
)
def test_a_doubtful_ethogram_is_refused(tmp_path, name, text, cause):
    with pytest.raises(ApezooError, match=cause):
        load_ethogram(write(tmp_path / name, text))


def test_an_unknown_name_or_file():
    with pytest.raises(ApezooError, match="did you mean 'panaf500'"):
        load_ethogram("panaf50")
    with pytest.raises(ApezooError, match="no ethogram file"):
        load_ethogram("absent.csv")


def test_a_real_coding_manual(test_data):
    ethogram = load_ethogram(test_data / "boris" / "play-ethogram.csv")
    assert len(ethogram) == 27
    assert ethogram.find("Shake-off").name == "Shake off"
    assert ethogram.find("bite").descriptions == ("F puts body part of P in their mouth",)
