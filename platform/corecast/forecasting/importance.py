"""The rows of `direction_importance` and `earnings_importance`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from corecast.forecasting.inputs.features import GROUPS
from corecast.store.schema import Table
from corecast.xbrl.formulas import terms
from corecast.xbrl.lines import BALANCE_SHEET, CASH_FLOW, INCOME


@dataclass(frozen=True)
class Importance:
    table: Table
    tag_names: Mapping[str, str] = field(default_factory=dict)  # a model knows a raw tag by its number

    def rows(self, weights: Mapping[str, Mapping[str, float]]) -> dict[Table, pl.DataFrame]:
        """Each feature's share of a fit's weights, which are by target and feature."""
        shares = []
        for target, features in weights.items():
            total = sum(features.values())
            for key, weight in features.items():
                if weight > 0:
                    feature = self.tag_names.get(key, key)
                    shares.append((target, feature, statement_of(feature), weight / total))
        return {
            self.table: pl.DataFrame(shares, ["target", "feature", "statement", "importance"], orient="row")
        }


def statement_of(feature: str) -> str:
    """Where a feature's figures come from. A raw tag is placed only if a standard line uses it."""
    tag = feature.removesuffix(".lag").removesuffix(".change")
    return _STATEMENTS.get(tag, "other tags" if ":" in tag else "other")


_STATEMENTS = {name: group for group, names in GROUPS.items() for name in names} | {
    term.name: statement
    for statement, lines in (
        ("cash flow", CASH_FLOW),
        ("balance sheet", BALANCE_SHEET),
        ("income statement", INCOME),
    )
    for line in lines.values()
    for formula in line.formulas
    for term in terms(formula)
}
