"""Check a filing, and our reading of it, with Arelle."""

from pathlib import Path


def audit(path: str | Path, taxonomy: Path | None = None) -> list[str]:
    raise NotImplementedError
