"""Fixtures for the tests that predict."""

import pytest


@pytest.fixture(scope="session")
def saved(tmp_path_factory, private_cache):
    from support.predicting import save_model

    return save_model(tmp_path_factory.mktemp("untrained"))


@pytest.fixture(scope="session")
def model(saved):
    import apezoo

    return apezoo.load(saved, device="cpu", precision="fp32")


@pytest.fixture
def card(tmp_path):
    """Three one-second videos from two cameras."""
    from support.predicting import write_card

    return write_card(tmp_path / "card")
