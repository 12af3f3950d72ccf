"""The one definition of the panel: the rows that train and score models.

Nothing here depends on which companies are named, so naming one moves no other's forecast.

A named company's documents fill gaps, in its lines and in every table built on them, and change nothing
that is learnt from or scored. Each such table lists what was filled in `from_document`, by
`with_document_lines`. Whatever trains, ranks or scores reads the table `without_document_lines`.
"""

from collections.abc import Collection, Sequence

import polars as pl

from corecast.base.forms import is_amendment

# A year from a document depends on who was named, and one from an amendment on a later filing.
from_companyfacts = pl.col("source") == "companyfacts"
is_trainable = from_companyfacts & ~is_amendment
WHOLE_ROW = "all"  # in `from_document`: an unnamed company has no such row, or one that is never scored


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
    """The dated rows, less a panel company's from documents, or from amendments that these may displace."""
    return fundamentals.filter(is_trainable | ~ever_in_panel(companies), pl.col("known_at").is_not_null())


def of_panel(rows: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """The rows of the companies that are ever in the panel, `without_document_lines`."""
    return without_document_lines(rows.filter(ever_in_panel(companies)))


def is_filled(name: str) -> pl.Expr:
    """Whether a row's `from_document` lists this column."""
    return pl.col("from_document").str.split(", ").list.contains(name).fill_null(False)


def with_document_lines(
    plain: pl.DataFrame, full: pl.DataFrame, key: Sequence[str], names: Collection[str]
) -> pl.DataFrame:
    """Fill the gaps of a table that was made without documents, from the same table made with them.

    That adds the rows that `plain` lacks, and the values of these `names` that it has null.
    """

    def is_gap(name: str) -> pl.Expr:
        return pl.col(name).is_null() & pl.col(f"{name}_full").is_not_null()

    gaps = (pl.when(is_gap(name)).then(pl.lit(name)) for name in names)
    filled = plain.join(full, on=key, how="left", suffix="_full", maintain_order="left").with_columns(
        *(
            pl.when(is_gap(name)).then(f"{column}_full").otherwise(column).alias(column)
            for name in names
            for column in _columns_of(name, plain)
        ),
        from_document=pl.concat_str(gaps, separator=", ", ignore_nulls=True).replace("", None),
    )
    added = full.join(plain, on=key, how="anti").with_columns(from_document=pl.lit(WHOLE_ROW))
    columns = list(dict.fromkeys([*plain.columns, "from_document"]))
    return pl.concat([filled.select(columns), added.select(columns)], how="vertical_relaxed")


def without_document_lines(rows: pl.DataFrame) -> pl.DataFrame:
    """A table's rows as they would be had no document filled their gaps."""
    rows = rows.filter(~is_filled(WHOLE_ROW))
    names = rows["from_document"].drop_nulls().str.split(", ").explode().drop_nulls().unique().sort()
    return rows.with_columns(
        *(
            pl.when(~is_filled(name)).then(column).alias(column)
            for name in names
            for column in _columns_of(name, rows)
        ),
        from_document=pl.lit(None, pl.String),
    )


def _columns_of(name: str, rows: pl.DataFrame) -> list[str]:
    """A figure's column, with those of its comparative and its concepts if it is a standard line."""
    return [column for column in (name, f"{name}_prior", f"{name}_concept") if column in rows]


def _joins(companies: pl.DataFrame) -> pl.Expr:
    years = companies["panel_from"].cast(pl.Int32)
    return pl.col("cik").replace_strict(companies["cik"], years, default=None, return_dtype=pl.Int32)
