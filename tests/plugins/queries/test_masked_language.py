import json
import random

import pytest
import torch
import transformers as tf

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.errors import DataError, OutputError
from apezoo.extraction import Compute
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.starting_weights import initialise_queries
from apezoo_plugins.queries import bert_corpus, masked_language
from apezoo_plugins.queries.bert_corpus import corpus_sentences
from apezoo_plugins.queries.masked_language import tune_bert
from support.published import save_bert
from support.tiny import tiny_recipe

SENTENCES = [f"an ape {verb} {where}" for verb in ("sits", "eats") for where in ("up", "on", "in")]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    save_bert(folder)
    return str(folder)


def plain_loss(source, sentence):
    model = tf.BertForMaskedLM.from_pretrained(source)
    tokenizer = tf.AutoTokenizer.from_pretrained(source)
    tokens, losses = tokenizer(sentence)["input_ids"], []
    inner = range(1, len(tokens) - 1)
    for place in inner:
        shown = [
            tokenizer.mask_token_id if n in inner and n % 5 == place % 5 else token
            for n, token in enumerate(tokens)
        ]
        chances = model(torch.tensor([shown])).logits[0, place].log_softmax(0)
        losses.append(-chances[tokens[place]].item())
    return sum(losses) / len(losses)


def test_reports_the_loss_on_text_that_it_never_trained_on(bert, tmp_path, monkeypatch):
    seen, fit = [], masked_language._Tuner.fit

    def spy(tuner, sentences, *arguments):
        seen.extend(tuner.tokenizer.batch_decode(sentences, skip_special_tokens=True))
        fit(tuner, sentences, *arguments)

    monkeypatch.setattr(masked_language._Tuner, "fit", spy)
    tuning = tune_bert(bert, SENTENCES * 3, tmp_path / "out", epochs=10, precision="fp32")
    (held_out,) = set(SENTENCES) - set(seen)
    assert (tuning.trained_on, tuning.held_out) == (5, 1)
    assert tuning.loss_before == pytest.approx(plain_loss(bert, held_out), abs=1e-5)
    assert tuning.loss_after == pytest.approx(plain_loss(tmp_path / "out", held_out), abs=1e-5)
    assert tuning.loss_after < tuning.loss_before


def test_the_same_seed_gives_the_same_model(bert, tmp_path):
    first = tune_bert(bert, SENTENCES, tmp_path / "a", epochs=2)
    assert tune_bert(bert, SENTENCES[::-1], tmp_path / "b", epochs=2) == first


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_tuning_runs_where_the_recipe_trains(bert, monkeypatch, precision):
    asked = []
    choose = masked_language.choose_compute
    monkeypatch.setattr(masked_language, "choose_compute", lambda *a: asked.append(a) or choose(*a))
    queries = {"type": "bert", "model": bert, "fine_tuned": True, "epochs": 1}
    head = {"type": "query-decoder", "layers": 1, "heads": 2, "width": 24, "mlp": 8}
    recipe = load_recipe(tiny_recipe(head=head, queries=queries), {"train.precision": precision})
    initialise_queries(apezoo.build(recipe), recipe.resolved(), load_ethogram("panaf500"))
    assert asked == [("cpu", precision)]


def test_fp16_scales_the_loss_so_that_small_gradients_survive(bert, monkeypatch):
    tuner = masked_language._Tuner(bert, "cpu", "fp32")
    tuner.compute = Compute("cpu", "fp16")
    losses = tuner._token_losses
    monkeypatch.setattr(tuner, "_token_losses", lambda batch: 1e-8 * losses(batch))
    gradients = []
    tuner.model.cls.predictions.transform.dense.weight.register_hook(gradients.append)
    torch.manual_seed(0)
    tuner.fit(tuner.tokenise(SENTENCES), 1, random.Random(0))
    assert gradients[0].any()


def test_a_long_sentence_is_cut_up_rather_than_cut_short(bert):
    pieces = masked_language._Tuner(bert, "cpu", "fp32").tokenise(["a " * 300])
    assert [len(piece) - 2 for piece in pieces] == [126, 126, 48]


def test_refuses_to_replace_a_folder_or_to_learn_from_nothing(bert, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="already holds"):
        tune_bert(bert, SENTENCES, tmp_path)
    with pytest.raises(DataError, match="has 1"):
        tune_bert(bert, ["again"] * 9, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_wrapped_book_is_read_as_sentences(tmp_path, encoding, newline):
    path = tmp_path / "book.txt"
    path.write_text("Play\n \nIn Taï they\nwrestle.  Why?\n\n12\n", encoding, newline=newline)
    assert corpus_sentences(path) == ["Play", "In Taï they wrestle.", "Why?"]


def test_a_missing_or_huge_corpus_is_refused(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="no corpus file"):
        corpus_sentences(tmp_path / "absent.txt")
    monkeypatch.setattr(bert_corpus, "MAX_BYTES", 3)
    (tmp_path / "book.txt").write_text("Apes sit.")
    with pytest.raises(DataError, match="too large"):
        corpus_sentences(tmp_path / "book.txt")


def test_the_command_tunes_on_an_ethogram_and_a_corpus(cli, bert, tmp_path):
    (book := tmp_path / "book.txt").write_text(". ".join(SENTENCES))
    options = ["--model", bert, "--epochs", 1, "--out", tmp_path / "out", "--json"]
    result = cli("tune-bert", "--ethogram", "gorilla", "--corpus", book, *options)
    report = json.loads(result.stdout)
    assert (report["trained_on"], report["held_out"]) == (27, 3)
    assert (tmp_path / "out" / "model.safetensors").is_file()


def test_the_command_asks_for_text(cli, tmp_path):
    result = cli("tune-bert", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert "--ethogram" in result.stderr
