"""A component's options in words, for `apezoo show` and the reference."""

import inspect
from typing import Any

from pydantic import BaseModel

from apezoo.config.validation import options_model
from apezoo.registry import Component


def describe_component(component: Component) -> dict[str, Any]:
    target = component.load()
    return {
        "name": component.name,
        "kind": component.kind,
        "distribution": component.distribution,
        "description": inspect.cleandoc(target.__doc__ or component.summary),
        "options": describe_options(options_model(target)),
    }


def describe_options(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """For each option: `accepts`, and its `default` and `help` where it has them."""
    schema = model.model_json_schema()
    described = {}
    for name, option in schema.get("properties", {}).items():
        described[name] = {"accepts": _accepts(option)}
        if "default" in option:
            described[name]["default"] = option["default"]
        if "description" in option:
            described[name]["help"] = " ".join(option["description"].split())
    return described


def _accepts(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_accepts, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return ", ".join(map(str, schema.get("enum") or [schema["const"]]))
    if "prefixItems" in schema:
        return f"a list of {len(schema['prefixItems'])}, each {_accepts(schema['prefixItems'][0])}"
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    kind = {"string": "text", "object": "a mapping", "array": "a list"}.get(
        schema.get("type", "object"), schema.get("type")
    )
    if low is not None and high is not None:
        return f"{kind} {low:g} to {high:g}"
    return f"{kind} from {low:g}" if low is not None else str(kind)
