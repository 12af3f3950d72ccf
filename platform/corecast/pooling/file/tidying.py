"""Undo what a spreadsheet's author adds to forecasts: other spellings of a group, and summary rows."""

from collections.abc import Mapping, Sequence

import polars as pl

from corecast.sources.tickers import normalise_ticker

STATISTIC = r"(mean|median|average|avg\.?|consensus|high(est)?|low(est)?|m(in|ax)(imum)?)"
# Such as "Street consensus" or "Mean estimate (12)", but not the forecaster "Moving average"
SUMMARY = (
    rf"(?i)^((wall )?street |analysts?'? |consensus )?{STATISTIC}"
    r"( (estimate|forecast|(price )?target|eps))?( ?\(.*\))?:?$"
)


def one_spelling(rows: pl.DataFrame, headings: Mapping[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Give each group in these columns its first spelling, and a note on the others."""
    notes = []
    for name, heading in headings.items():
        written = pl.col(name)
        spellings = rows.select(written.drop_nulls().unique(maintain_order=True))
        first = written.first().over(_normal_form(written, heading))
        if (others := spellings.with_columns(first=first).filter(written != pl.col("first"))).height:
            rows = rows.with_columns(written.replace(others[name], others["first"]))
            notes.append(f"Read as one {heading}: {listed([f'{a} as {b}' for a, b in others.rows()])}.")
    return rows, notes


def _normal_form(label: pl.Expr, heading: str) -> pl.Expr:
    """What a label's spellings share. Only a ticker loses its punctuation, as A+ is not A-."""
    if heading.lower() in ("ticker", "symbol", "stock"):
        return normalise_ticker(label)
    if heading.lower() == "cik":
        return label.str.strip_chars_start("0")
    return label.str.normalize().str.to_lowercase().str.replace_all(r"\s+", " ")


def without_summaries(rows: pl.DataFrame, keys: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """Leave out the rows that sum up the others, with a note on them.

    Such a row has a name like Mean, and always lies among the other forecasts of its group. A forecaster
    of that name who ever lies outside them has views of their own.
    """
    forecast, has_name = pl.col("forecast"), pl.col("forecaster").str.contains(SUMMARY).fill_null(False)
    others = forecast.filter(~has_name)
    is_among = forecast.is_between(others.min(), others.max()).fill_null(False)
    judged = rows.with_columns(is_among=is_among.over(keys or pl.lit(0)))
    if (found := judged.filter(has_name, pl.col("is_among").all().over("forecaster"))).is_empty():
        return rows, []
    names = listed(found["forecaster"].unique(maintain_order=True).to_list())
    note = f"Left out, as they sum up the other rows: {names}. Rename one that is a forecaster."
    return rows.join(found, on="line", how="anti", maintain_order="left"), [note]


def listed(items: Sequence[object]) -> str:
    """The first few items, for a note."""
    return ", ".join(map(str, items[:10])) + " …" * (len(items) > 10)
