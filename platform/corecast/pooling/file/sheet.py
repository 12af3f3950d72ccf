"""Read a table of forecasts from a file or a frame, and settle which of them count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from corecast.base.errors import CorecastError
from corecast.pooling.file.tidying import listed, one_spelling, without_summaries
from corecast.pooling.model.predictive import trust
from corecast.userfiles import Field, Sheet, day, number, open_sheet, sheet_of

FIELDS = {
    "forecaster": Field(str, ("forecaster_id", "analyst", "analyst_id", "study", "model", "firm", "name")),
    "forecast": Field(number, ("estimate", "effect", "expected_return", "value", "mean")),
    "se": Field(number, ("standard_error", "std_error", "stderr", "sd")),
    "low": Field(number, ("lo90", "low90", "lower", "lo", "p5")),
    "high": Field(number, ("hi90", "high90", "upper", "hi", "p95")),
    "date": Field(day, ("forecast_date", "survey_date", "as_of")),
    "outcome": Field(number, ("actual", "realised", "realized")),
    "outcome_date": Field(day, ("actual_date", "outcome_known_at", "known_at")),
}
# Every one of these that a file has helps to say what is forecast.
GROUPS = ("group", "question", "ticker", "symbol", "stock", "asset", "variable", "company", "series", "cik")
PERIODS = ("period", "target_period", "period_end", "fiscal_year", "year", "fiscal_quarter", "quarter")
FIGURES = [name for name, field in FIELDS.items() if field.parse is number]
FOOTER = r"(?i)^((grand )?total|sum|average|st(an)?d(ard)?\W*dev\w*\.?|count):?$"
RANGE_90 = 3.2897072539029444  # standard errors

se, line = pl.col("se"), pl.col("line")


@dataclass(frozen=True, eq=False)
class ForecastTable:
    """A user's forecasts, checked and grouped into questions."""

    rows: pl.DataFrame  # one a `question` and `forecaster`, in order of question
    labels: pl.DataFrame  # each `question` with the columns that name it
    notes: list[str]
    where: str  # how a message starts, before the row's number

    def refuse(self, faulty: pl.Expr, fault: str | pl.Expr) -> None:
        refuse(self.rows, self.where, faulty, fault)


def refuse(rows: pl.DataFrame, where: str, faulty: pl.Expr, fault: str | pl.Expr) -> None:
    """Raise an error that names the first `faulty` row, if there is one."""
    if (
        found := rows.with_columns(fault=pl.lit(fault) if isinstance(fault, str) else fault).filter(faulty)
    ).height:
        first = found.sort("line").row(0, named=True)
        who = f" ({first['forecaster'][:40]!r})" if first["forecaster"] else ""
        raise CorecastError(f"{where} {first['line']}{who}: {first['fault']}.")


def open_source(source: Any, fields: Mapping[str, Field]) -> tuple[Sheet, str]:
    """The sheet of a path or of whatever polars can make a frame of, and how a message names its rows."""
    if isinstance(source, str | Path):
        return open_sheet(Path(source), fields, "forecast"), f"{source}, line"
    return sheet_of(pl.DataFrame(source, strict=False), fields, Path("The frame")), "The frame, row"


def read(source: Any, by: Sequence[str] = (), half_life: float = 90) -> ForecastTable:
    """Read and check the forecasts, group them into questions, and keep each forecaster's latest."""
    groups = {f"by {n}": Field(str, (name,)) for n, name in enumerate(by or GROUPS)}
    periods = {f"period {n}": Field(str, (name,)) for n, name in enumerate(PERIODS)}
    fields = FIELDS | groups | periods
    sheet, where = open_source(source, fields)
    require(sheet, {"forecast": "forecast"} | dict(zip(groups, by, strict=False)))
    rows = sheet.parse(fields, "forecast").with_columns(sheet.cells["line"])
    # A column counts once, and as a period even if `by` names it.
    owners = {sheet.positions[name]: name for name in (*groups, *periods) if name in rows}
    keys = {name: sheet.header[place] for place, name in owners.items()}
    series = [name for name in keys if name in groups]
    if "forecaster" not in rows:
        rows = rows.with_columns(forecaster=pl.format("row {}", line))
    absent = {name: pl.Date if field.parse is day else pl.Float64 for name, field in FIELDS.items()}
    rows = rows.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in absent.items() if name not in rows
    )
    rows, respelled = one_spelling(rows, keys)
    rows, summaries = without_summaries(rows, list(keys))
    sheet = sheet.filter(line.is_in(rows["line"].implode()))
    _check(rows, where, sheet, keys)
    has_many = pl.col("outcome").drop_nulls().n_unique().over(series or pl.lit(0)) > 1
    ambiguities = _ambiguities(rows, sheet)
    if len(keys) == len(series) and rows["date"].count() and rows.select(has_many.any()).item():
        rows, keys = rows.with_columns(period="date"), keys | {"period": "date"}
        ambiguities.append(
            "Each date is pooled by itself. To pool forecasts of several days, add a column period."
        )
    question = pl.struct(*keys) if keys else pl.lit(0)
    rows = rows.with_columns(
        se=se.fill_null((pl.col("high") - pl.col("low")) / RANGE_90),
        question=line.min().over(question).cast(pl.Int64),
        series=line.min().over(series) if 0 < len(series) < len(keys) else 0,
    )
    rows, notes = _latest(rows, where)
    labels = rows.unique("question", maintain_order=True).select(
        "question",
        *(pl.col(name).alias("group" if label == "question" else label) for name, label in keys.items()),
    )
    age = (pl.max("date").over("question") - pl.col("date")).dt.total_days().fill_null(0)
    rows = rows.with_columns(trust=trust(age, half_life)).drop(*groups, *periods, strict=False)
    return ForecastTable(rows, labels, [*respelled, *summaries, *ambiguities, *notes], where)


def require(sheet: Sheet, headings: Mapping[str, str]) -> None:
    """Raise unless the sheet has rows, and these fields. `headings` has the name to ask for each by."""
    for name in (heading for name, heading in headings.items() if name not in sheet.positions):
        raise CorecastError(f"{sheet.path} has no column named {name!r}. Add it, or correct the header.")
    if sheet.cells.is_empty():
        raise CorecastError(f"{sheet.path} has no forecasts. Add a row for each, below the header.")


def _check(rows: pl.DataFrame, where: str, sheet: Sheet, keys: Mapping[str, str]) -> None:
    for name in ("forecaster", *keys, *(["date"] if rows["date"].count() else [])):
        refuse(rows, where, pl.col(name).is_null(), f"the {keys.get(name, name)} is empty. Fill it in")
    refuse(rows, where, se <= 0, "the standard error is not above zero. No forecast is certain: correct it")
    refuse(rows, where, pl.col("low") >= pl.col("high"), "the range's low is not below its high. Correct it")
    is_outside = (pl.col("forecast") < pl.col("low")) | (pl.col("forecast") > pl.col("high"))
    refuse(rows, where, is_outside, "the forecast is outside its own range. Write all three in one unit")
    is_extreme = (pl.max_horizontal(pl.col("forecast", "outcome", "se").abs()) > 1e30) | (se < 1e-30)
    refuse(rows, where, is_extreme, "a figure is too large or too small to compute with. Correct it")
    is_footer = pl.col("forecaster").str.contains(FOOTER)
    refuse(rows, where, is_footer, "it seems to sum up the other rows. Remove it, or rename that forecaster")
    check_percent_signs(sheet, rows, where, FIGURES)


def _ambiguities(rows: pl.DataFrame, sheet: Sheet) -> list[str]:
    """Notes on what was read in one way, and may have been meant in another."""
    notes, used = [], set(sheet.positions.values())
    if unused := [
        repr(heading[:40])
        for place, heading in enumerate(sheet.header)
        if heading and place not in used and sheet.cells[str(place)].n_unique() > 1
    ]:
        notes.append(f"Not used: {', '.join(unused)}. If one says what is forecast, add it to --by.")
    signs = _percent_signs(sheet, FIGURES)
    for sign in signs:
        for place, value in rows.filter(~sign, pl.col(sign.name) != 0).select(line, sign.name).head(1).rows():
            notes.append(f"The {sign.name} in row {place} has no % sign, so it is read as {100 * value:g}%.")
    return notes


def _percent_signs(sheet: Sheet, names: Sequence[str]) -> pl.DataFrame:
    """Which cells of these fields have a % sign. With no sign in any of them, it has no columns."""
    signs = sheet.cells.select(
        sheet.text(n).str.contains("%").alias(n) for n in names if n in sheet.positions
    )
    return signs if any(sign.any() for sign in signs) else pl.DataFrame()


def check_percent_signs(sheet: Sheet, rows: pl.DataFrame, where: str, names: Sequence[str]) -> None:
    """Refuse a bare figure of 1 or more among percentages: beside 8%, a 5 could be 5% or 500%."""
    signs = _percent_signs(sheet, names)
    for name in signs.columns:
        fault = f"the {name} has no % sign, but other cells have. Add it, or write a decimal such as 0.05"
        refuse(rows, where, (pl.col(name).abs() >= 1) & ~pl.lit(signs[name]), fault)


def _latest(rows: pl.DataFrame, where: str) -> tuple[pl.DataFrame, list[str]]:
    """Each forecaster's latest forecast for each question, and notes on the rows dropped."""
    early = "the outcome was known before the forecast was made. Correct the dates, or remove that row"
    refuse(
        rows,
        where,
        pl.col("outcome_date").fill_null(pl.max("outcome_date").over("question")) < pl.col("date"),
        early,
    )
    entry = ["question", "forecaster", "date"]
    distinct = rows.unique([*entry, "forecast", "se", "outcome"], keep="first", maintain_order=True)
    first = line.min().over(entry)
    twice = "this forecaster has another forecast in row {}. Remove one, or tell them apart by date or group"
    refuse(distinct, where, line != first, pl.format(twice, first))
    outcome = pl.col("outcome").drop_nulls().first().over("question")
    other = "its outcome differs from an earlier one of its group. Correct it, or add a period or more groups"
    refuse(distinct, where, pl.col("outcome") != outcome, other)
    latest = (
        distinct.with_columns(outcome=outcome, outcome_date=pl.max("outcome_date").over("question"))
        .filter(pl.col("date").eq_missing(pl.max("date").over("question", "forecaster")))
        .sort("question", "line")
    )
    notes = []
    if repeats := rows.join(distinct, on="line", how="anti")["line"].sort().to_list():
        notes.append(f"Repeated rows count once: {listed(repeats)}.")
    if replaced := distinct.height - latest.height:
        notes.append(f"Forecasts replaced by a later one of the same forecaster: {replaced:,}.")
    return latest, notes
