"""The zoo's names. Nothing here imports torch."""

from apezoo import registry


def list_models() -> list[str]:
    return [model.name for model in registry.components("models")]
