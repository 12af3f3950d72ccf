"""Find a home's companies by what people call them."""

from collections.abc import Sequence

import polars as pl

from corecast.base.errors import CorecastError
from corecast.sources.tickers import ciks_of_tickers, stored_ciks
from corecast.store.warehouse import Warehouse

SHOWN = 8
# A company with no ticker goes by that of its prices or its newest document, unless another has that one.
COMPANIES = """
    WITH unlisted AS (SELECT cik FROM companies WHERE ticker IS NULL AND successor IS NULL), seen AS (
        SELECT cik, upper(arg_max(ticker, day)) AS seen, max(day) AS day FROM (
            SELECT cik, security AS ticker, month AS day FROM prices
            UNION ALL SELECT cik, cover_ticker, period_end FROM documents
        ) SEMI JOIN unlisted USING (cik) WHERE regexp_full_match(ticker, '[A-Za-z][A-Za-z.-]{0,6}')
        GROUP BY cik
    ), free AS (
        SELECT arg_max(cik, (day, cik)) AS cik, seen
        FROM seen ANTI JOIN companies ON seen = upper(ticker) GROUP BY seen
    )
    SELECT companies.* REPLACE (coalesce(ticker, seen) AS ticker)
    FROM companies LEFT JOIN free USING (cik) ORDER BY cik"""


def find_ciks(warehouse: Warehouse, names: Sequence[str]) -> list[int]:
    """The CIKs of these tickers, CIKs or names, in their order. A name is given by its first words."""
    listed, companies = warehouse["companies"], warehouse.query(COMPANIES)
    found = []
    for name in names:
        is_code = name.strip().isdigit() or ciks_of_tickers([name], listed)
        ciks = [] if is_code else [*ciks_of_tickers([name], companies).values()] or _by_name(companies, name)
        found += ciks or stored_ciks(warehouse, [name])
    return list(dict.fromkeys(found))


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
