"""Read Kenneth French's monthly files and Welch and Goyal's predictors, as they publish them."""

from datetime import date
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.market.months import month, ordinal
from corecast.market.vendors import files
from corecast.userfiles import Field, day_or_month, number, open_sheet, read_table

RISK_FACTORS = ("mkt_rf", "smb", "hml", "rmw", "cma", "mom")
SIZE_DECILES = range(1, 11)
MACRO = ("dp", "ep", "bm", "ntis", "tbl", "tms", "dfy", "svar")

MONTH = {"month": Field(day_or_month, ("yyyymm", "date", "dateff", ""))}
FRENCH = (
    {name: Field(number) for name in (*RISK_FACTORS, "rf")}
    | {"mom": Field(number, ("umd", "wml"))}
    # A spreadsheet has turned the published `Dec 2` into `2-Dec`.
    | {f"size_{n}": Field(number, (f"Dec {n}", f"{n}-Dec")) for n in SIZE_DECILES}
    | {"size_1": Field(number, ("Lo 10",)), "size_10": Field(number, ("Hi 10",))}
)
GOYAL = {name: Field(number) for name in ("D12", "E12", "bm", "ntis", "tbl", "lty", "AAA", "BAA", "svar")} | {
    "Index": Field(number, ("price",))
}


def read_series(factors: Path | None, macro: Path | None, today: date = date.max) -> pl.DataFrame:
    """Long rows of `month`, `series` and `value`. Where files overlap, the one with most series wins."""
    tables = [table for path in (files(factors) if factors else []) for table in _french(path)]
    if factors and not tables:
        raise CorecastError(
            f"{factors} has none of Mkt-RF, SMB, HML, RMW, CMA, Mom, RF or the size deciles. "
            "Give monthly CSV files from Kenneth French's data library."
        )
    tables = sorted(tables, key=lambda table: -table.width) + ([_goyal(macro)] if macro else [])
    none = pl.DataFrame(schema={"month": pl.Date, "series": pl.String, "value": pl.Float64})
    rows = pl.concat([none, *(table.unpivot(index="month", variable_name="series") for table in tables)])
    return (
        rows.with_columns(month.dt.month_end())
        .filter(pl.col("value").is_finite(), month <= today)
        .unique(["month", "series"], keep="first", maintain_order=True)
    )


def wide(series: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    """`month`, and a column for each of these series that there is."""
    present = [name for name in names if name in series["series"]]
    rows = series.filter(pl.col("series").is_in(present))
    return rows.pivot("series", on_columns=present, index="month", values="value").sort("month")


def _french(path: Path) -> list[pl.DataFrame]:
    """The tables to use from one of French's files.

    A file stacks several. The first has the monthly returns; the size file's last has average sizes.
    """
    sheet = open_sheet(path, MONTH | FRENCH, "month")
    notes = " ".join(cell for row in sheet.titles for cell in row)
    is_other_sort = "size_1" in sheet.positions and "size portfolios" not in notes
    if len(sheet.positions) == 1 or is_other_sort:
        return []
    label = sheet.text("month").fill_null("").str.strip_chars()
    is_month = label.str.contains(r"(?i)^(\d|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\W+\d)")
    has_figures = pl.any_horizontal(pl.exclude("line").cast(pl.String).str.contains(r"^[\s-]*\d+[.,]\d+\s*$"))
    # A title is in the first cell, wherever the months are.
    first = pl.col("0").cast(pl.String).fill_null("").str.strip_chars()
    title = pl.when(~is_month & (first != "") & ~has_figures.fill_null(False)).then(first).forward_fill()
    for name in FRENCH:
        sheet = sheet.without(name, r"^\s*-(99[.,]99|999([.,]0*)?)\s*$")
    returns, sizes = (
        sheet.filter(rows).parse(MONTH | FRENCH, "month")
        for rows in (title.is_null(), is_month & (title == "Average Firm Size"))
    )
    if returns.is_empty() or returns["month"].dt.month_end().is_duplicated().any():
        raise CorecastError(f"{path} does not have one row a month. Give French's monthly file.")
    values = pl.exclude("month")
    # No factor gains 100% in a month, and no T-bill 2%, so such figures are percent, as French's are.
    limits = (pl.col(name).abs().max() > (0.02 if name == "rf" else 1) for name in returns.columns[1:])
    unit = 100 if returns.select(pl.any_horizontal(limits)).item() else 1
    found = [returns.with_columns(values / unit)]
    return [*found, sizes.select("month", (values * 1e6).name.prefix("mean_"))] if sizes.height else found


def _goyal(path: Path) -> pl.DataFrame:
    """The macro predictors, from Welch and Goyal's file.

    The index's dividends and earnings are published late, so they are lagged three and six months.
    """
    rows = read_table(path, MONTH | GOYAL, "month").sort("month")
    if missing := [name for name in GOYAL if name not in rows]:
        raise CorecastError(
            f"{path} lacks {', '.join(missing)}. Give Welch and Goyal's workbook, or its Monthly sheet."
        )
    if rows.is_empty() or rows.select((ordinal(month).diff() != 1).any()).item():
        raise CorecastError(f"{path} does not have one row a month. Give every month, once.")
    return rows.select(
        "month",
        "bm",
        "ntis",
        "tbl",
        "svar",
        dp=(pl.col("D12").shift(3) / pl.col("Index")).log(),
        ep=(pl.col("E12").shift(6) / pl.col("Index")).log(),
        tms=pl.col("lty") - pl.col("tbl"),
        dfy=pl.col("BAA") - pl.col("AAA"),
    )
