"""What every contract check uses."""

import inspect
import pickle
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from apezoo import registry
from apezoo.config.spec import Part
from apezoo.config.validation import options_model

Options = Mapping[str, Any] | None


def maker(kind: str, name: str, options: Options, base: type, *given: Any) -> Callable[[], Any]:
    target = registry.find(kind, name).load()
    require(inspect.isclass(target) and issubclass(target, base), f"it must be a {base.__name__}")
    for option, field in options_model(target).model_fields.items():
        require(field.annotation is not Any, f"the option '{option}' needs a type annotation")
    return partial(Part(type=name, **options or {}).resolved(kind).build, kind, *given)


def pickled(value: Any) -> Any:
    try:
        return pickle.loads(pickle.dumps(value))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise AssertionError(f"{type(value).__name__} must be picklable.") from error


def require(kept: object, rule: str) -> None:
    if not kept:
        raise AssertionError(f"Contract broken: {rule}.")
