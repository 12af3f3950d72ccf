"""Match tickers however they are spelled."""

import re
from unicodedata import normalize

import polars as pl


def look_up(tickers: list[str], known: dict[str, int]) -> dict[str, int]:
    """BRK-B, brk.b and BRK/B are one ticker. So is BRKB, unless another company has that."""
    spellings: dict[str, int] = {}
    for mark in ("", "-"):
        spellings |= {_spell(ticker, mark): cik for ticker, cik in known.items()}
    return {name: spellings[_spell(name, "-")] for name in tickers if _spell(name, "-") in spellings}


def among(tickers: list[str], companies: pl.DataFrame) -> dict[str, int]:
    """The CIKs of the tickers that these rows of `companies` hold."""
    return look_up(tickers, dict(companies.select("ticker", "cik").drop_nulls().rows()))


def _spell(ticker: str, mark: str) -> str:
    return re.sub(r"[\W_]+", mark, normalize("NFKC", ticker).strip("$ .").upper())
