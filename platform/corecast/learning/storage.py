"""Save a fit as data: a zip of numpy arrays, with a JSON outline. Opening one runs no code of the file's."""

import io
import json
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date
from importlib import import_module
from typing import Any, TypeVar, dataclass_transform

import numpy as np
import polars as pl

Kind = TypeVar("Kind")

_KINDS: dict[str, type] = {}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def storable(kind: type[Kind]) -> type[Kind]:
    """Let a class be saved. It becomes a frozen dataclass, unless it is one.

    Its fields hold plain values, arrays, frames, boosted trees, collections or other such classes.
    """
    _KINDS[_name(kind)] = kind
    return kind if is_dataclass(kind) else dataclass(kind, frozen=True, eq=False)


def dumps(fit: Any) -> bytes:
    """Raises TypeError for anything that is not data."""
    arrays: dict[str, Any] = {}

    def kept(array: np.ndarray | np.generic | bytes) -> str:
        key = str(len(arrays))
        arrays[key] = np.frombuffer(array, np.uint8) if type(array) is bytes else array
        return key

    def outline(value: Any) -> Any:
        kind = _name(type(value))
        if kind in _KINDS:
            return {"kind": kind, "fields": [outline(getattr(value, each.name)) for each in fields(value)]}
        match value:
            case np.ndarray() | np.generic():
                return {"array": kept(value)}
            case None | bool() | int() | float() | str():
                return value
            case date() if type(value) is date:
                return {"date": value.isoformat()}
            case pl.DataFrame():
                return {"frame": kept(value.write_ipc(None).getvalue())}
            case _ if kind == "lightgbm.basic:Booster":
                return {"trees": kept(value.model_to_string().encode())}
            case list():
                return [outline(each) for each in value]
            case tuple() if type(value) is tuple:
                return {"tuple": outline(list(value))}
            case dict():
                return {"items": [outline(list(item)) for item in value.items()]}
        raise TypeError(f"{kind} is not storable")

    text = json.dumps(outline(fit)).encode()
    np.savez_compressed(
        file := io.BytesIO(), allow_pickle=False, outline=np.frombuffer(text, np.uint8), **arrays
    )
    return file.getvalue()


def loads(body: bytes) -> Any:
    arrays = np.load(io.BytesIO(body), allow_pickle=False)

    def built(outline: Any) -> Any:
        match outline:
            case {"kind": kind, "fields": values}:
                if kind.startswith("corecast."):  # a slow module is imported only once it is needed
                    import_module(kind.partition(":")[0])
                return _KINDS[kind](*built(values))
            case {"array": key}:
                return arrays[key][()]  # a scalar comes back as one
            case {"date": day}:
                return date.fromisoformat(day)
            case {"frame": key}:
                return pl.read_ipc(arrays[key].tobytes())
            case {"trees": key}:
                from lightgbm import Booster  # slow to import

                return Booster(model_str=arrays[key].tobytes().decode())
            case {"tuple": values}:
                return tuple(built(values))
            case {"items": items}:
                return dict(built(items))
            case list():
                return [built(each) for each in outline]
        return outline

    return built(json.loads(arrays["outline"].tobytes()))


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"
