"""Fixtures for the tests that predict."""

import pytest

from support.predicting import save_model, write_card


@pytest.fixture(scope="session")
def saved(tmp_path_factory, private_cache):
    return save_model(tmp_path_factory.mktemp("untrained"))


@pytest.fixture(scope="session")
def model(saved):
    import apezoo

    return apezoo.load(saved, device="cpu", precision="fp32")


@pytest.fixture
def card(tmp_path):
    """Three one-second videos from two cameras."""
    return write_card(tmp_path / "card")
