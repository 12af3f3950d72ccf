"""Digests of a piece of work's inputs. Equal digests mean that redoing it would give the same rows."""

from functools import partial
from types import FunctionType, MethodType

import polars as pl

from corecast.base.code_versions import code_version, digest


def fingerprint(*inputs: object) -> str:
    """A digest of these inputs.

    A frame counts by its columns and its rows, in any order. A function counts by its code, with all that
    its module imports, and by the values that are bound to it. Anything else counts by its `repr`.
    """
    return digest(repr(_described(inputs)).encode())


def _described(value: object) -> object:
    match value:
        case pl.DataFrame():
            return value.columns, value.height, value.hash_rows().sum() if value.height else 0
        case pl.Expr():
            return str(value)
        case partial():
            return _described((value.func, value.args, value.keywords))
        case MethodType():  # its object holds what is no input, such as a cache or a look-up table
            return _described(value.__func__)
        case FunctionType():
            bound = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__qualname__, code_version(value.__module__), _described(bound)
        case dict():
            return _described(list(value.items()))
        case list() | tuple():
            return [_described(each) for each in value]
    return value
