import os
from pathlib import Path

# Set before any library reads them: the loopback Hub has no Xet, and workers share few cores.
os.environ["HF_HUB_DISABLE_XET"] = "1"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"

import pytest
import yapf  # noqa: F401  Its first import writes a cache, which the workers would race for.
from hypothesis import settings

pytest_plugins = ["support.prediction_fixtures"]

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never touch the user's own cache or zoo."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APEZOO_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("APEZOO_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("APEZOO_HUB_NAMESPACE", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def unnamed_training_tracks():
    """Naming them would download and run SigLIP in every run on boxes."""
    from apezoo.tracking.species_choice import SpeciesChoice

    real = SpeciesChoice.families_of

    def families_of(self, *arguments):
        return [] if type(self.namer).__module__.endswith("pictured") else real(self, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SpeciesChoice, "families_of", families_of)
        yield


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("APEZOO_TEST_DATA")
    if not folder:
        pytest.skip("APEZOO_TEST_DATA does not name the folder of real test data")
    return Path(folder).resolve()


@pytest.fixture
def cli():
    """Run a command in this process; the result has exit_code, stdout and stderr."""
    from click.testing import CliRunner

    from apezoo.cli import main

    def run(*arguments, input=None):
        words = [str(word) for word in arguments]
        return CliRunner().invoke(main, words, input=input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """A labels table of tiny clips: a patch that moves across, moves down or stays still."""
    from support.tiny import write_clips

    return write_clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, private_cache, clips):
    """The folder of a finished run on `clips`, and its model. Tests must change neither."""
    import apezoo
    from support.tiny import tiny_recipe

    folder = tmp_path_factory.mktemp("run")
    return folder, apezoo.train(tiny_recipe(), clips, folder, overrides={"train.epochs": 8})


@pytest.fixture
def no_plots(monkeypatch):
    """For tests that train often: plots have their own tests, and take most of a tiny run."""
    monkeypatch.setattr("apezoo.training.run_outputs.draw_run", lambda *_: None)
