"""Evaluate a line's formulas on a filing's facts, and record which concepts gave the value."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from corecast.xbrl.lines import Line


class Term(NamedTuple):
    """One concept of a formula, with its sign."""

    sign: str
    concept: str
    optional: bool


def terms(formula: str) -> list[Term]:
    found = re.findall(r"([+-])\s*(\w+)(\??)", formula if formula.startswith("-") else f"+{formula}")
    return [Term(sign, f"us-gaap:{tag}", bool(optional)) for sign, tag, optional in found]


def concepts(lines: Mapping[str, Line]) -> list[str]:
    """Every concept that these lines' formulas read."""
    return sorted({term.concept for line in lines.values() for each in line.formulas for term in terms(each)})


def resolve(figures: pl.DataFrame, lines: Mapping[str, Line], by: list[str]) -> pl.DataFrame:
    """One row for each `by` group and line that it can answer: `line`, `value`, `prior` and `concept`.

    `figures` has one row for each group, concept and unit, with `value` and its comparative, `prior`.
    The comparative comes from the formula that gave the value, so the two always compare like with like.
    """
    recipe = pl.DataFrame(
        [
            (name, line.unit, line.largest, rank, position, sum(not t.optional for t in parts), *term)
            for name, line in lines.items()
            for rank, parts in enumerate(map(terms, line.formulas))
            for position, term in enumerate(parts)
        ],
        schema=["line", "unit", "largest", "rank", "position", "needed", "sign", "concept", "optional"],
        orient="row",
    )
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)

    def total(column: str) -> pl.Expr:
        found = (pl.col(column).is_not_null() & ~pl.col("optional")).sum()
        # Rounding undoes binary noise in sums of cents, such as 0.1 + 0.2.
        return pl.when(found == pl.first("needed")).then((sign * pl.col(column)).sum().round(8)).alias(column)

    return (
        figures.drop_nulls("value")
        .join(recipe, on=["concept", "unit"])
        .sort("position")
        .group_by(*by, "line", "largest", "rank")
        .agg(
            total("value"),
            total("prior"),
            pl.format("{} {}", "sign", "concept").str.join(" ").alias("concept"),
        )
        .drop_nulls("value")
        .sort(-pl.col("value") * pl.col("largest"), "rank")
        .unique([*by, "line"], keep="first")
        .select(*by, "line", "value", "prior", pl.col("concept").str.strip_prefix("+ "))
    )


def widen(resolved: pl.DataFrame, lines: Collection[str], by: list[str]) -> pl.DataFrame:
    """The result of `resolve`, with three columns a line: `revenue`, `revenue_prior`, `revenue_concept`."""
    wide = resolved.pivot("line", on_columns=list(lines), index=by, values=["value", "prior", "concept"])
    suffixes = {"value": "", "prior": "_prior", "concept": "_concept"}
    return wide.rename({f"{part}_{name}": name + end for name in lines for part, end in suffixes.items()})
