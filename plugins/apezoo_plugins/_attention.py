"""What encoders and heads with attention share."""

from apezoo.plugin_api import ConfigError


def check_heads(width: int, heads: int, component: str) -> None:
    if width % heads:
        raise ConfigError(
            f"In '{component}', a width of {width} cannot be shared among {heads} attention "
            "heads; choose `heads` that divide it."
        )
