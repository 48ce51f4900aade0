import pytest
from hypothesis import given
from hypothesis import strategies as st

import apezoo
from apezoo.config.inheritance import merge
from apezoo.config.recipe_files import load_recipe
from apezoo.config.sampling import Sampling


@pytest.mark.parametrize("name", apezoo.list_models())
def test_every_zoo_recipe_resolves_and_survives_being_written_out(name):
    recipe = load_recipe(name).resolved()
    assert recipe.summary == apezoo.registry.find("models", name).summary
    assert load_recipe(recipe.model_dump(mode="json")).resolved() == recipe


def test_a_file_extends_a_zoo_name_and_a_neighbour(tmp_path):
    (tmp_path / "short.yaml").write_text("train: {epochs: 2, lr: 1e-4}")
    (tmp_path / "mine.yaml").write_text("extends: [dual-avg-rc, short.yaml]\nhead: {k: 3}")
    recipe = load_recipe(tmp_path / "mine.yaml", ["fusion.dim=64"]).resolved()
    assert (recipe.name, recipe.summary) == ("mine", "")
    assert (recipe.train.epochs, recipe.train.lr, recipe.train.optimiser) == (2, 1e-4, "sgd")
    assert (recipe.head.type, recipe.head.options, recipe.fusion.options["dim"]) == (
        "knn",
        {"k": 3},
        64,
    )


def test_another_type_inherits_no_options_and_null_removes_an_entry():
    changes = ["head.type=linear", "streams.flow=null", "losses.ce=null", "losses.la={}"]
    recipe = load_recipe("dual-avg-rc", changes).resolved()
    assert "k" not in recipe.head.options
    assert list(recipe.streams) == list(recipe.weights) == ["rgb"]
    assert set(recipe.losses) == {"la", "reciprocal-triplet"}


def test_streams_that_share_a_yaml_anchor_are_set_apart():
    recipe = load_recipe("dual-small", ["streams.flow.encoder.width=4"])
    assert recipe.streams["rgb"].encoder.options["width"] != 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("train.epoch=3", "did you mean 'epochs'"),
        ("trian.epochs=3", "did you mean 'train'"),
        ("fusion=covn", "did you mean 'conv'"),
        ("head.kk=3", "did you mean 'k'"),
        ("head.k=0", "greater than or equal to 1"),
        ("streams.rgb.encoder.dept=18", "did you mean 'depth'"),
        ("losses.wbb={}", "did you mean 'wb'"),
        ("losses.ce.weight=lots", "weight of the loss"),
        ("sampling.protocol=privy", "did you mean 'privi'"),
        ("weights.rbg=random", "did you mean 'rgb'"),
        ("train.lr=fast", "valid number"),
        ("train.epochs", "train.epochs=10"),
        ("fusion=identity", "takes one stream"),
    ],
)
def test_a_mistake_gets_one_sentence(change, message):
    with pytest.raises(apezoo.ApezooError, match=message) as refusal:
        apezoo.build("dual-small", [change])
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: mine.yaml", "extends itself"),
        ("extends: dual-smal", "did you mean 'dual-small'"),
        ("extends: dual-small\ntrain: {epochs: 1}\ntrain: {lr: 1}", "line 3.*given twice"),
        ("train:\n\tepochs: 1", "line 2"),
        ("head: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "is no recipe"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(apezoo.ApezooError, match=message):
        load_recipe(tmp_path / "mine.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_by_notepad_reads(tmp_path, encoding):
    (tmp_path / "r.YML").write_text("extends: dual-small\r\nhead: {k: 2}\r\n", encoding=encoding)
    assert load_recipe(str(tmp_path / "r.YML")).head.options == {"k": 2}


def test_a_changed_protocol_does_not_keep_its_name():
    assert Sampling(protocol="privi", size=64).name == "privi"
    assert Sampling(protocol="privi", frames=8).name == "privi (modified)"


trees = st.recursive(st.integers(), lambda inner: st.dictionaries(st.sampled_from("abc"), inner))


@given(trees, trees)
def test_merging_twice_changes_nothing_more(base, changes):
    once = merge(base, changes)
    assert merge(once, changes) == once
