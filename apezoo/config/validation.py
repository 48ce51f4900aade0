"""Validating with pydantic, and turning its complaints into one sentence."""

import inspect
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model, model_validator

from apezoo.errors import ConfigError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """Settings that refuse a key they do not know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and cls.model_config.get("extra") != "allow":
            for key in given:
                if key not in cls.model_fields:
                    hint = did_you_mean(str(key), cls.model_fields)
                    raise ValueError(f"there is no option '{str(key)[:60]}'; {hint}")
        return given


def validate(model: type[Model], given: object, where: str, **context: object) -> Model:
    try:
        return model.model_validate(given, context=context)
    except ValidationError as error:
        raise ConfigError(_explain(error, where)) from None


def _explain(error: ValidationError, where: str) -> str:
    first = error.errors()[0]
    key = ".".join(str(part)[:60] for part in first["loc"])
    place = f"In {where}, at {key}" if key else f"In {where}"
    if first["type"] == "value_error":
        return f"{place}: {first['msg'].removeprefix('Value error, ')}"
    if first["type"] == "missing":
        return f"In {where}, {key} is missing; add it."
    complaint = first["msg"].replace("Input should", "the value should")
    given = first["input"]
    shown = repr(given)[:60] if not isinstance(given, Mapping | list) else type(given).__name__
    return f"{place}: {complaint[0].lower()}{complaint[1:]}, not {shown}."


@cache
def options_model(component: type) -> type[Strict]:
    """A component's options are its constructor's keyword-only parameters."""
    constructor = component.__init__  # type: ignore[misc]
    hints = typing.get_type_hints(constructor, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(constructor).parameters.items()
        if each.kind is each.KEYWORD_ONLY
    }
    return create_model(f"{component.__name__}Options", __base__=Strict, **fields)
