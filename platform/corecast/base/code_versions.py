"""Digests of source code, which change when its results could. Nobody has a version number to raise."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

PACKAGES = ("corecast", "corecast_assets")
# The libraries whose version can move a figure, by the name under which each is imported
LIBRARIES = {
    **{name: name for name in ("jax", "lightgbm", "numpy", "optax", "polars", "pymc", "pytensor", "scipy")},
    **{name: name for name in ("ftfy", "lxml", "msgspec", "selectolax")},
    **{"arelle": "arelle-release", "bs4": "beautifulsoup4", "sklearn": "scikit-learn"},
}
SOURCE_SUFFIXES = (".py", ".html", ".css", ".js", ".md", ".npz")
# These modules compute no figure. Settings and tables' columns enter a fingerprint as values.
PLUMBING = re.compile(
    r"corecast\.(store\..*|slices|.*\.(settings|tables)|base\.(code_versions|files|fingerprints|progress|workers))"
)


class _Source(NamedTuple):
    digest: str  # of its syntax, without comments and docstrings
    imports: set[str]


def digest(*parts: bytes) -> str:
    return blake2b(b"\0".join(parts), digest_size=8).hexdigest()


@cache
def code_version(module: str) -> str:
    """A digest of a module, of all our modules that it imports at any remove, and of their libraries."""
    found: dict[str, str] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) in found or PLUMBING.fullmatch(name):
            continue
        if path := _path(name):
            found[name], imports = _read(path)
            waiting += imports
        elif (library := name.partition(".")[0]) in LIBRARIES:
            found[library] = _installed(library)
    return digest(repr(sorted(found.items())).encode())


@cache
def release_version() -> str:
    """A digest of every file of the code and of all the libraries. It takes no parsing, so it is quick."""
    paths = (path for package in PACKAGES for path in sorted(_folder(package).rglob("*")))
    files = (path for path in paths if path.suffix in SOURCE_SUFFIXES)
    return digest(*(_installed(name).encode() for name in LIBRARIES), *map(Path.read_bytes, files))


@cache
def _installed(library: str) -> str:
    try:
        return version(LIBRARIES[library])
    except PackageNotFoundError:  # an extra
        return "absent"


def _folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def _path(module: str) -> Path | None:
    """The file of one of our modules, found without importing it."""
    package, *parts = module.split(".")
    if package not in PACKAGES:
        return None
    stem = _folder(package).joinpath(*parts)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@cache
def _read(path: Path) -> _Source:
    tree, imports = ast.parse(path.read_bytes()), set[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node, False):
            del node.body[0]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imports.update(_imported(node))
    return _Source(digest(ast.dump(tree).encode()), imports)


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            yield alias.name
        else:
            submodule = f"{statement.module}.{alias.name}"
            yield submodule if _path(submodule) else str(statement.module)
