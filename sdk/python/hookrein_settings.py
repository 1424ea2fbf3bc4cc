"""Settings as a dataclass: its JSON Schema, and a reader that names what is wrong."""

import dataclasses
import functools
import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


# The cache is filled at build time, and is part of the component.
@functools.cache
def _fields(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)} if kind is not object else {}


def _without_none(kind: Any) -> Any:
    """TOML has no null, so `T | None` is a `T` that may be left out."""
    if get_origin(kind) in (Union, UnionType):
        choices = [choice for choice in get_args(kind) if choice is not NoneType]
        if len(choices) == 1:
            return choices[0]
    return kind


def _is_table(kind: Any) -> bool:
    return kind is object or dataclasses.is_dataclass(kind)


def schema(kind: Any) -> dict[str, Any]:
    kind = _without_none(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if _is_table(kind):
        properties = {name: schema(field) for name, field in _fields(kind).items()}
        return {"type": "object", "properties": properties, "additionalProperties": False}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (list, dict):
        return {"type": _TYPES[origin], "items" if origin is list else "additionalProperties": schema(arguments[-1])}
    if kind in _TYPES:
        return {"type": _TYPES[kind]}
    raise TypeError(f"a setting cannot be a {kind}: use str, bool, int, float, Literal, list, dict or a dataclass")


def read(kind: Any, value: Any, place: str = "") -> Any:
    """Raises ValueError, as a dataclass's own `__post_init__` may."""
    kind = _without_none(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"`{place}` must be one of {', '.join(map(str, arguments))}, not {json.dumps(value)}")
        return value
    expected: Any = dict if _is_table(kind) else origin or kind
    if type(value) is not expected and (type(value), expected) != (int, float):
        raise ValueError(f"`{place}` must be of type {_TYPES[expected]}, not {json.dumps(value)}")
    prefix = place and f"{place}."
    if origin is list:
        return [read(arguments[0], item, f"{place}[{index}]") for index, item in enumerate(value)]
    if origin is dict:
        return {key: read(arguments[1], item, prefix + key) for key, item in value.items()}
    if not _is_table(kind):
        return value
    fields = _fields(kind)
    for key in value.keys() - fields.keys():
        raise ValueError(f"unknown setting `{prefix}{key}`; expected one of {', '.join(fields) or 'none'}")
    try:
        return kind(**{key: read(fields[key], item, prefix + key) for key, item in value.items()})
    except TypeError as missing:
        raise ValueError(str(missing)) from missing
