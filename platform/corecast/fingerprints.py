"""Digests for the ledger. Equal digests mean that redoing the work would give the same rows."""

from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import polars as pl


@cache
def code_version() -> str:
    """A digest of the source and the numerical libraries' versions, which nobody can forget to raise."""
    folders = [
        Path(str(spec.origin)).parent for name in ("corecast", "corecast_assets") if (spec := find_spec(name))
    ]
    libraries = (version(name).encode() for name in ("lightgbm", "numpy", "polars", "scikit-learn"))
    return _digest(
        *libraries, *(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    )


def fingerprint(*inputs: object) -> str:
    """Of these inputs and the code. A frame counts by its columns and rows, in any order of rows."""
    parts = (
        (part.columns, part.height, part.hash_rows().sum() if part.height else 0)
        if isinstance(part, pl.DataFrame)
        else part
        for part in inputs
    )
    return _digest(code_version().encode(), *(repr(part).encode() for part in parts))


def _digest(*parts: bytes) -> str:
    return blake2b(b"\0".join(parts), digest_size=8).hexdigest()
