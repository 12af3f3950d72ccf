"""Match tickers however they are spelled."""

from contextlib import suppress
from typing import TYPE_CHECKING

import polars as pl

from corecast.base.errors import CorecastError
from corecast.sources.tables import absorbed
from corecast.userfiles import whole_number

if TYPE_CHECKING:
    from corecast.store.warehouse import Warehouse


def normalise_ticker(ticker: pl.Expr) -> pl.Expr:
    """The ticker's normal form: BRK.B, brk/b, $BRK-B and Stooq's BRK-B.US all become BRK-B."""
    bare = ticker.str.normalize("NFKC").str.to_uppercase().str.strip_chars("$ .").str.strip_suffix(".US")
    return bare.str.replace_all(r"[\W_]+", "-")


def look_up(tickers: list[str], known: dict[str, int]) -> dict[str, int]:
    """The CIK of each ticker that is known. BRKB finds BRK-B too, unless another company has it."""

    def spell(names: list[str]) -> list[str]:
        return pl.select(normalise_ticker(pl.lit(pl.Series(names, dtype=pl.String)))).to_series().to_list()

    ciks = dict(zip(spell(list(known)), known.values(), strict=True))
    ciks = {ticker.replace("-", ""): cik for ticker, cik in ciks.items()} | ciks
    return {
        name: ciks[ticker] for name, ticker in zip(tickers, spell(tickers), strict=True) if ticker in ciks
    }


def ciks_of_tickers(tickers: list[str], companies: pl.DataFrame) -> dict[str, int]:
    """The CIKs of the tickers that these rows of `companies` hold."""
    return look_up(tickers, dict(companies.select("ticker", "cik").drop_nulls().rows()))


def stored_ciks(warehouse: "Warehouse", names: list[str]) -> list[int]:
    """The CIKs of a home's companies, by ticker or CIK, in any spelling that `corecast run` takes.

    A predecessor's CIK gives the company that holds its history.
    """
    companies = warehouse["companies"]
    held = {cik: cik for cik in companies["cik"]} | absorbed(companies)
    companies = companies.with_columns(cik=pl.coalesce("successor", "cik"))
    found, others = ciks_of_tickers(names, companies), ciks_of_tickers(names, companies.reverse())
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
    return sorted({held[cik] for cik in found.values()})
