import shutil

import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st

from apezoo.config.options import store_file
from apezoo.errors import ConfigError, WeightsError
from apezoo.ethogram import Behaviour, Ethogram
from apezoo.model import transformers_models
from apezoo_plugins._text_vectors import fit_width
from apezoo_plugins.queries import masked_language
from apezoo_plugins.queries.bert import BertQueries
from apezoo_plugins.queries.noise import RandomQueries
from apezoo_plugins.queries.xclip_prompts import XClipQueries
from support.published import save_bert

ETHOGRAM = Ethogram(
    "test",
    (
        Behaviour("climbing_up", ("goes up a tree", "ascends")),
        Behaviour("sitting", ("rests on its haunches", "stays put")),
        Behaviour("other"),
    ),
    species="bonobo",
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    save_bert(folder)
    return str(folder)


def embed(source, *texts):
    """One text at a time, so there is no padding to mask."""
    model, tokenizer = (
        tf.BertModel.from_pretrained(source),
        tf.AutoTokenizer.from_pretrained(source),
    )
    states = (model(**tokenizer(text, return_tensors="pt")).last_hidden_state for text in texts)
    return torch.cat([each.mean(1) for each in states])


def test_names_are_the_masked_mean_of_the_last_layer(bert):
    expected = embed(bert, "climbing up", "sitting", "other")
    torch.testing.assert_close(BertQueries(model=bert)(ETHOGRAM, 24), expected)


def test_descriptions_are_averaged_and_a_name_stands_in_for_none(bert, capsys):
    queries = BertQueries(model=bert, text="descriptions")(ETHOGRAM, 24)
    assert "does not describe other" in capsys.readouterr().err
    torch.testing.assert_close(queries[0], embed(bert, "goes up a tree", "ascends").mean(0))
    torch.testing.assert_close(queries[2], embed(bert, "other")[0])


def test_a_description_longer_than_bert_reads_is_cut(bert):
    wordy = Ethogram("test", (Behaviour("a", ("word " * 2000,)),))
    assert BertQueries(model=bert, text="descriptions")(wordy, 24).isfinite().all()


def test_embeddings_are_computed_once_and_draw_no_random_numbers(bert, monkeypatch):
    state = torch.get_rng_state()
    first = BertQueries(model=bert)(ETHOGRAM, 24)
    assert torch.equal(torch.get_rng_state(), state)
    monkeypatch.delattr(transformers_models, "load_model")
    assert torch.equal(BertQueries(model=bert)(ETHOGRAM, 24), first)
    assert BertQueries(model=bert)(ETHOGRAM, 7).shape == (3, 7)


def test_other_weights_in_the_same_folder_are_not_served_from_the_cache(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "bert")
    first = BertQueries(model=str(folder))(ETHOGRAM, 24)
    config = tf.BertConfig.from_pretrained(folder)
    tf.BertForMaskedLM(config).save_pretrained(folder)
    assert not torch.allclose(BertQueries(model=str(folder))(ETHOGRAM, 24), first)


def test_bert_is_fine_tuned_once_for_each_text(bert, tmp_path, monkeypatch):
    taught, tune = [], masked_language.tune_bert

    def spy(source, sentences, *arguments, **options):
        taught.append(sentences)
        return tune(source, sentences, *arguments, **options)

    monkeypatch.setattr(masked_language, "tune_bert", spy)
    tuned = {"model": bert, "fine_tuned": True, "epochs": 2}
    with torch.no_grad():
        queries = BertQueries(**tuned)(ETHOGRAM, 24)
    assert not torch.equal(queries, BertQueries(model=bert)(ETHOGRAM, 24))
    BertQueries(**tuned, text="descriptions")(ETHOGRAM, 24)
    assert len(taught) == 1
    assert "climbing up: ascends" in taught[0]

    (corpus := tmp_path / "book.txt").write_text("Apes sit. Apes run. Apes eat. Apes nap.")
    BertQueries(**tuned, corpus=store_file(corpus))(ETHOGRAM, 24)
    assert taught[1] == ["Apes sit.", "Apes run.", "Apes eat.", "Apes nap."]


def test_bare_labels_fine_tune_on_the_built_in_ethograms(bert, capsys):
    queries = BertQueries(model=bert, fine_tuned=True, epochs=1)(Ethogram.of(["a", "b"]), 24)
    assert queries.shape == (2, 24)
    assert "panaf500 and panaf20k" in capsys.readouterr().err


def test_a_corpus_is_never_silently_ignored():
    with pytest.raises(ConfigError, match="fine_tuned=true"):
        BertQueries(corpus="sha256:" + "0" * 64)


def test_a_folder_without_a_vocabulary_is_refused(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "bert", ignore=shutil.ignore_patterns("token*"))
    with pytest.raises(WeightsError, match="vocabulary"):
        BertQueries(model=str(folder))(ETHOGRAM, 24)


def test_sources_name_no_local_folder(bert):
    assert BertQueries().sources == ["google-bert/bert-base-uncased"]
    assert BertQueries(model=bert).sources == ["a local BERT model"]


@given(have=st.integers(1, 40), extra=st.integers(0, 40))
def test_widening_keeps_angles_and_the_size_of_entries(have, extra):
    vectors = torch.randn(4, have)
    wide = fit_width(vectors, have + extra)
    torch.testing.assert_close(wide @ wide.T / (have + extra), vectors @ vectors.T / have)


def test_narrowing_is_fixed_and_roughly_keeps_angles():
    torch.manual_seed(0)
    vectors = torch.randn(20, 768) + torch.randn(768)
    narrow = fit_width(vectors, 64)
    torch.testing.assert_close(fit_width(vectors[3:5], 64), narrow[3:5])
    assert (narrow.corrcoef() - vectors.corrcoef()).abs().mean() < 0.15
    assert float(narrow.std() / vectors.std()) == pytest.approx(1, rel=0.2)


def test_random_queries_follow_the_seed():
    def draw(seed):
        torch.manual_seed(seed)
        return RandomQueries()(ETHOGRAM, 8)

    assert draw(0).shape == (3, 8)
    assert torch.equal(draw(0), draw(0))
    assert not torch.equal(draw(0), draw(1))


def test_xclip_prompts_fill_the_template_and_leave_other_braces_alone():
    queries = XClipQueries(text="names", template="{a} {species} {behaviour}")
    assert queries.prompts(ETHOGRAM)[0] == ["{a} bonobo climbing up"]
    with pytest.raises(ConfigError, match="behaviour"):
        XClipQueries(template="an ape")


@pytest.mark.hub
def test_a_published_bert_puts_like_behaviours_together():
    ethogram = Ethogram.of(["climbing_up", "climbing_down", "camera_interaction"])
    alike = BertQueries(model="google/bert_uncased_L-2_H-128_A-2")(ethogram, 128).corrcoef()
    assert alike[0, 1] > alike[0, 2] + 0.1
