"""Find a home's companies by what people call them."""

from collections.abc import Sequence

import polars as pl

from corecast.base.errors import CorecastError
from corecast.sources.tickers import ciks_of_tickers, look_up, stored_ciks
from corecast.store.warehouse import Warehouse

SHOWN = 8


def find_ciks(warehouse: Warehouse, names: Sequence[str]) -> list[int]:
    """The CIKs of these tickers, CIKs or names, in their order. A name is given by its first words."""
    companies = warehouse["companies"]
    found = []
    for name in names:
        is_code = name.strip().isdigit() or ciks_of_tickers([name], companies)
        ciks = [] if is_code else _by_security(warehouse, name) or _by_name(companies, name)
        found += ciks or stored_ciks(warehouse, [name])
    return list(dict.fromkeys(found))


def _by_security(warehouse: Warehouse, name: str) -> list[int]:
    """A company with no ticker of its own may have one in the price file."""
    known = dict(
        warehouse.query("SELECT security, arg_max(cik, month) FROM prices GROUP BY 1").drop_nulls().rows()
    )
    return list(look_up([name], known).values())


def _by_name(companies: pl.DataFrame, name: str) -> list[int]:
    def words(text: pl.Expr) -> pl.Expr:
        bare = text.str.normalize("NFKD").str.to_uppercase().str.replace_all(r"['’.\p{M}]", "")
        return bare.str.replace_all(r"[^\p{L}\p{N}]+", " ").str.strip_chars().str.strip_prefix("THE ") + " "

    held, asked = words(pl.col("name")), words(pl.lit(name))
    found = companies.filter(held.str.starts_with(asked), pl.col("successor").is_null())
    if (exact := found.filter(held == asked)).height:
        found = exact
    if found.height > 1:
        listed = (
            f"{each['name']} ({each['ticker'] or each['cik']})" for each in found.head(SHOWN).to_dicts()
        )
        raise CorecastError(
            f"{name!r} fits {found.height} companies: {', '.join(listed)}. Give a ticker or CIK."
        )
    return found["cik"].to_list()
