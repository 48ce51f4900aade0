import re
import runpy
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import apezoo
from apezoo import Behaviour, Ethogram
from apezoo.config.recipe_files import load_recipe
from apezoo.zoo import catalogue
from apezoo.zoo.cards import as_text, papers, zoo_card
from apezoo.zoo.licences import NCGL, strictest
from apezoo.zoo.model import Model

ROOT = Path(__file__).parents[2]
CARDS = sorted((ROOT / "model_cards").glob("[a-z]*.md"))
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])
SECTIONS = [
    *("Usage", "Architecture", "Ethogram", "Protocol", "Reported in the paper"),
    *("Measured on these weights", "Intended use", "Limits", "Licence", "Citation"),
]


def sections(card):
    parts = re.split(r"^## (.*)\n", card, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def snippet(card):
    return re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]


def test_the_cards_and_the_reference_are_as_the_registry_would_write_them():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    stale = [p.name for p, text in pages.items() if not p.exists() or p.read_text("utf-8") != text]
    orphans = [path.name for path in CARDS if path not in pages]
    assert stale + orphans == [], "run `python docs/generate.py`"
    assert set(papers()["models"]) <= {path.stem for path in CARDS}


@pytest.mark.parametrize("path", CARDS, ids=lambda path: path.stem)
def test_a_zoo_card_is_whole_and_claims_no_score(path):
    card = ModelCard.load(path)
    assert (card.data.library_name, card.data.pipeline_tag) == ("apezoo", "video-classification")
    assert card.data.license != "other" or (card.data.license_name and card.data.license_link)
    assert card.data.eval_results is None
    assert list(sections(card.text)) == SECTIONS
    assert not re.search(r"\d%", sections(card.text)["Measured on these weights"])
    assert snippet(card.text) == snippet(CARDS[0].read_text("utf-8")).replace(
        CARDS[0].stem, path.stem
    )
    recipe = load_recipe(path.stem)
    assert (card.data.license_name == NCGL) == (not recipe.zero_shot)


def test_the_usage_snippets_run(hub, model, clips, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clips.parent / "camera6" / "0.mp4", "clip.mp4")
    model.push_to_hub("lab/apes")
    model.save("path/to/this/folder")
    model.save(catalogue.reproduced_folder("triple-conv-wb"))
    published = hub.repos["lab/apes"].files["README.md"].decode()
    for card in (model.card, published, catalogue.card_path("triple-conv-wb").read_text("utf-8")):
        exec(snippet(card))
        assert re.search("across|down|still", capsys.readouterr().out)


def test_a_trained_card_has_its_own_scores_with_intervals_and_plots(model):
    parts = sections(model.card)
    low, high = model.metrics["intervals"]["top1"]
    row = f"| Top-1 accuracy | {model.metrics['top1']:.1%} | {low:.1%} to {high:.1%} |"
    assert row in parts["Measured on these weights"]
    assert "%" not in parts["Reported in the paper"]
    shown = re.findall(r"!\[.*\]\((.*)\)", model.card)
    assert shown == ["plots/per-class.png", "plots/confusion.png", "plots/training.png"]


def test_the_papers_score_stands_apart_and_a_pin_is_read_back(tmp_path, monkeypatch):
    pin = catalogue.Pin("lab/my_weights", "0123456789" * 4)
    card = zoo_card("triple-conv-wb", pin)
    assert [name for name, text in sections(card).items() if "65.66%" in text] == [SECTIONS[4]]
    monkeypatch.setattr(catalogue, "card_path", lambda _: tmp_path / "card.md")
    (tmp_path / "card.md").write_text(card, "utf-8")
    assert catalogue.pin_of("triple-conv-wb") == pin


def test_markup_in_an_ethogram_stays_text(model):
    names = ["<img src=x>", "[link](https://example.org) | **b**", "{{ 7 * 7 }} `c` $x$"]
    told = "a\n\n# heading\n---\n<script>1</script> ![i](j) &amp; www.example.org"
    ethogram = Ethogram("custom", tuple(Behaviour(n, (told,)) for n in names), told, told)
    metrics = model.metrics | {
        key: dict(zip(names, model.metrics[key].values(), strict=True))
        for key in ("support", "per_class")
    }
    changes = {"ethogram": ethogram, "labels": names, "metrics": metrics}
    card = ModelCard(Model(model.recogniser, model.manifest.model_copy(update=changes)).card)
    assert list(sections(card.text)) == SECTIONS
    spans = [span for token in MARKDOWN.parse(card.text) for span in token.children or ()]
    assert not {span.type for span in spans} & {"html_inline", "link_open", "image"}
    texts = [span.content for span in spans]
    assert [texts.count(name) for name in names] == [2, 2, 2]
    assert texts.count(" ".join(told.split())) == 3


@given(st.text("ab1 \n\\`*_[]()<>&|~$#!;:/@-", min_size=1))
def test_any_text_reads_back_from_a_table_cell(text):
    tokens = MARKDOWN.parse(f"| a |\n|---|\n| {as_text(text)} |")
    cell = [token for token in tokens if token.type == "inline"][-1]
    assert {span.type for span in cell.children} <= {"text"}
    assert "".join(span.content for span in cell.children) == " ".join(text.split())


@pytest.mark.parametrize(
    ("keys", "strictest_key"),
    [
        (["mit", "apache-2.0"], "apache-2.0"),
        (["apache-2.0", "cc-by-sa-3.0"], "cc-by-sa-3.0"),
        (["apache-2.0", "never heard of it"], "unknown"),
        (["cc-by-nc-4.0", "unknown", "mit"], "cc-by-nc-4.0"),
        ([NCGL, "cc-by-nc-4.0"], NCGL),
    ],
)
def test_the_licence_is_the_most_restrictive(keys, strictest_key):
    assert strictest(keys) == strictest(keys[::-1]) == strictest_key


def test_timesformer_and_panaf_are_named_as_non_commercial():
    licence = sections(zoo_card("chimpvlm-cls-pt"))["Licence"]
    assert "non-commercial use only" in licence
    assert "| facebook/timesformer-base-finetuned-k400 | CC BY-NC 4.0 |" in licence
    assert "| PanAf500 | Non-Commercial Government Licence v2 |" in licence


def test_fine_tuning_inherits_the_licence(edit, clips, tmp_path, no_plots):
    parent = edit({"provenance.licences": {"PanAf500": NCGL}, "licence": NCGL})
    tuned = apezoo.train(parent, clips, tmp_path / "tuned", overrides={"train.epochs": 1})
    assert tuned.manifest.licence == ModelCard(tuned.card).data.license_name == NCGL
