"""Match tickers however they are spelled."""

import re
from contextlib import suppress
from unicodedata import normalize

import polars as pl

from corecast.errors import CorecastError
from corecast.userfiles import whole_number
from corecast.warehouse import Warehouse


def look_up(tickers: list[str], known: dict[str, int]) -> dict[str, int]:
    """BRK-B, brk.b and BRK/B are one ticker. So is BRKB, unless another company has that."""
    spellings: dict[str, int] = {}
    for mark in ("", "-"):
        spellings |= {_spell(ticker, mark): cik for ticker, cik in known.items()}
    return {name: spellings[_spell(name, "-")] for name in tickers if _spell(name, "-") in spellings}


def among(tickers: list[str], companies: pl.DataFrame) -> dict[str, int]:
    """The CIKs of the tickers that these rows of `companies` hold."""
    return look_up(tickers, dict(companies.select("ticker", "cik").drop_nulls().rows()))


def held_ciks(warehouse: Warehouse, names: list[str]) -> list[int]:
    """The CIKs of a home's companies, by ticker or CIK, in any spelling that `corecast run` takes."""
    companies = warehouse["companies"]
    found, held = among(names, companies), set(companies["cik"])
    others = among(names, companies.reverse())
    for name in names:
        if found.get(name) != others.get(name):
            raise CorecastError(
                f"{name} is the ticker of CIKs {others[name]} and {found[name]}. Give one CIK."
            )
        with suppress(ValueError):
            found[name] = whole_number(name.strip())
        if found.get(name) not in held:
            raise CorecastError(
                f"{warehouse.home} has no company {name!r}. Give its CIK, or add it with `corecast run`."
            )
    return sorted(set(found.values()))


def _spell(ticker: str, mark: str) -> str:
    return re.sub(r"[\W_]+", mark, normalize("NFKC", ticker).strip("$ .").upper())
