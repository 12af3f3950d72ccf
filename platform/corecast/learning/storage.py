"""Save a fit as data: a zip of numpy arrays, with a JSON outline. Opening one runs no code of the file's."""

import io
import json
from dataclasses import fields
from datetime import date
from typing import Any, TypeVar

import numpy as np

Kind = TypeVar("Kind", bound=type)

_KINDS: dict[str, type] = {}


def storable(kind: Kind) -> Kind:
    """Let a dataclass be saved. Its fields hold plain values, arrays, collections or other such classes."""
    _KINDS[_name(kind)] = kind
    return kind


def dumps(fit: Any) -> bytes:
    """Raises TypeError for anything that is not data."""
    arrays: dict[str, Any] = {}

    def outline(value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case date():
                return {"date": value.isoformat()}
            case np.ndarray():
                arrays[key := str(len(arrays))] = value
                return {"array": key}
            case list() | tuple():
                return [outline(each) for each in value]
            case dict():
                return {"items": [[key, outline(each)] for key, each in value.items()]}
        if (kind := _name(type(value))) not in _KINDS:
            raise TypeError(f"{kind} is not storable")
        return {"kind": kind, "fields": [outline(getattr(value, each.name)) for each in fields(value)]}

    text = json.dumps(outline(fit)).encode()
    np.savez_compressed(
        file := io.BytesIO(), allow_pickle=False, outline=np.frombuffer(text, np.uint8), **arrays
    )
    return file.getvalue()


def loads(body: bytes) -> Any:
    arrays = np.load(io.BytesIO(body), allow_pickle=False)

    def built(outline: Any) -> Any:
        match outline:
            case {"date": day}:
                return date.fromisoformat(day)
            case {"array": key}:
                return arrays[key]
            case {"items": items}:
                return {key: built(each) for key, each in items}
            case {"kind": kind, "fields": values}:
                return _KINDS[kind](*built(values))
            case list():
                return [built(each) for each in outline]
        return outline

    return built(json.loads(arrays["outline"].tobytes()))


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
