"""The one definition of the panel: the rows that train and score models.

Nothing here depends on which companies are named, so naming one moves no other's forecast.
"""

import polars as pl

from corecast.base.forms import is_amendment

# A year from a document depends on who was named, and one from an amendment on a later filing.
from_companyfacts = pl.col("source") == "companyfacts"
is_trainable = from_companyfacts & ~is_amendment


def ever_in_panel(companies: pl.DataFrame) -> pl.Expr:
    """Whether a row's `cik` is in the panel in any year."""
    return _joins(companies).is_not_null()


def has_joined(companies: pl.DataFrame) -> pl.Expr:
    """Whether a row's `cik` has joined the panel by its `fiscal_year`."""
    return (pl.col("fiscal_year") >= _joins(companies)).fill_null(False)


def in_panel(companies: pl.DataFrame) -> pl.Expr:
    """Whether a row of `fundamentals` trains and scores models."""
    return has_joined(companies) & is_trainable


def gets_forecasts(companies: pl.DataFrame) -> pl.Expr:
    """Whether a row's `cik` is forecast in its `fiscal_year`: all but unnamed ones yet to join are."""
    is_named = pl.col("cik").is_in(companies.filter("named")["cik"].implode())
    return has_joined(companies) | ~ever_in_panel(companies) | is_named


def without_panel_documents(fundamentals: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """The dated rows, less those that come from a panel company's documents."""
    return fundamentals.filter(
        from_companyfacts | ~ever_in_panel(companies), pl.col("known_at").is_not_null()
    )


def without_document_lines(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of `statements` or `fundamentals` as they would be had no document filled their gaps."""
    filled = pl.col("from_document").str.split(", ")
    names = rows.select(filled.explode().drop_nulls().unique()).to_series().sort()
    return rows.with_columns(
        pl.when(~filled.list.contains(name).fill_null(False)).then(column).alias(column)
        for name in names
        for column in (name, f"{name}_prior", f"{name}_concept")
        if column in rows
    )


def _joins(companies: pl.DataFrame) -> pl.Expr:
    years = companies["panel_from"].cast(pl.Int32)
    return pl.col("cik").replace_strict(companies["cik"], years, default=None, return_dtype=pl.Int32)
