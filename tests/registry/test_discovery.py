import json
import shutil

import pytest

import apezoo
from apezoo import registry
from apezoo.errors import PluginError
from apezoo.registry import discovery

HOOK = "from apezoo import Component, hookimpl\n@hookimpl\ndef apezoo_components():\n    "
GOOD = HOOK + "yield Component('heads', 'theirs', 'apezoo_plugins.heads.linear:LinearHead')"


def test_a_stranger_is_listed_and_built_like_a_built_in(cli, install):
    install("good-plugin", GOOD)
    listed = {each["name"]: each for each in json.loads(cli("list", "heads", "--json").stdout)}
    assert listed["theirs"]["distribution"] == "good-plugin"
    assert registry.find("heads", "theirs").load() is registry.find("heads", "linear").load()
    assert registry.problems() == []


@pytest.mark.parametrize(
    "code",
    [
        None,
        "import absent_module",
        "def broken(:",
        "raise SystemExit(3)",
        "def apezoo_components(): return []",
        HOOK + "yield Component('heads', 'half', 'a:b'); raise RuntimeError('midway')",
        HOOK + "yield 'heads'",
        HOOK + "yield Component('head', 'half', 'a:b')",
        HOOK + "yield Component('heads', int, 'half')",
        HOOK + "yield Component('models', 'lab/half', 'a.yaml')",
        HOOK + "yield Component('models', 'half', int)",
    ],
)
def test_a_broken_plugin_is_reported_and_stops_no_other(cli, install, code):
    install("broken-plugin", code)
    install("good-plugin", GOOD)
    result = cli("list", "--json")
    names = {each["name"] for each in json.loads(result.stdout)}
    assert (result.exit_code, names & {"theirs", "knn", "half"}) == (0, {"theirs", "knn"})
    assert "from broken-plugin failed to load" in result.stderr
    with pytest.raises(PluginError, match="broken-plugin"):
        registry.find("heads", "half")


def test_a_broken_recipe_hides_no_other(cli, install):
    install("broken-plugin", HOOK + "yield Component('models', 'lost', 'absent.yaml')")
    result = cli("list", "models")
    assert (result.exit_code, "triple-conv-wb" in result.stdout) == (0, True)
    assert "absent.yaml" in result.stderr


def test_a_name_claimed_twice_names_both_distributions(install):
    install("rival", HOOK + "yield Component('heads', 'knn', 'rival:Knn')")
    with pytest.raises(PluginError, match=r"both (rival and apezoo|apezoo and rival)"):
        registry.find("heads", "knn")
    assert registry.find("heads", "linear").distribution == "apezoo"


def test_a_missing_requirement_gives_its_cure_and_a_bad_target_its_owner(cli, install):
    install(
        "needy",
        HOOK + "yield Component('heads', 'a', 'needy:A', requires={'absent_module': 'get it'});"
        "yield Component('heads', 'b', 'needy:B')",
    )
    assert "(not installed)" in cli("list", "heads").stdout
    assert "needs absent_module, which is not installed; run `get it`" in cli("show", "a").stderr
    assert "from needy cannot be imported" in cli("show", "b").stderr


def test_a_model_names_the_distribution_that_it_lacks(install, tmp_path):
    info = install("good-plugin", GOOD)
    encoder = "{type: slow-resnet, depth: 18, width: 2, stages: 1}"
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(f"streams: {{rgb: {{type: rgb, encoder: {encoder}}}}}\nhead: theirs")
    model = apezoo.load(recipe, pretrained=False)
    assert "from the distribution good-plugin" in model.card
    folder = model.save(tmp_path / "model")

    shutil.rmtree(info)
    discovery.catalogue.cache_clear()
    with pytest.raises(PluginError, match="install the distribution 'good-plugin'"):
        apezoo.load(folder)
    install("good-plugin", "import absent_module")
    with pytest.raises(PluginError, match=r"good-plugin failed to load.*absent_module"):
        apezoo.load(folder)
