import pytest

from apezoo.config.options import store_file, stored_file
from support.densepose import random_arrays, write_checkpoint


@pytest.fixture(scope="session")
def full_checkpoint(tmp_path_factory):
    """A LocalFile value. The file takes 265 MB, so it does not outlive the tests."""
    path = write_checkpoint(tmp_path_factory.mktemp("densepose") / "model.pkl", random_arrays())
    reference = store_file(path)
    path.unlink()
    stored = stored_file(reference)
    yield reference
    stored.unlink()
