"""The filing's tagged facts whose names suggest an item, as hints for the model and as a check on it."""

import re
from functools import cached_property

import polars as pl

from corecast.core_earnings.printed.layout import layout_of
from corecast.filings.reader import Filing

_ITEM = (
    "Restructur|Severance|Impair|Write[Dd]own|Write[Oo]ff|Gains?Loss|GainOn|LossOn|Litigation|Settlement"
    "|Discontinued|AcquisitionRelated|Integration|ContingentConsideration|Nonrecurring|Unusual|Special"
    "|EnactedTax|TaxCuts|ReconciliationChangeInDeferredTaxAssetsValuationAllowance|FairValueAdjustment"
    "|LossContingency(?:Loss|AccrualProvision)|InsuranceRecover|Curtailment"
)
_NOT_EARNINGS = (
    "Comprehensive|Payment|Proceeds|CashProvided|Hedge|Actuarial|Translation|Unrecognized|Allowance.*Write"
    "|BenefitObligation|PlanAssets|ShareBased|Excluding|ReserveSettled|IncreaseDecrease|Reclassification"
    "|EffectOfExchangeRate"
)


class Tags:
    """A filing's facts of that kind, with or without dimensions."""

    def __init__(self, filing: Filing) -> None:
        self._facts = filing.facts.filter(pl.col("unit") == "USD", pl.col("value") != 0).with_columns(
            is_own=layout_of(filing).periods.is_own_fact, size=pl.col("value").abs()
        )

    @cached_property
    def _items(self) -> pl.DataFrame:
        concept = pl.col("concept")
        return self._facts.filter(concept.str.contains(_ITEM), ~concept.str.contains(_NOT_EARNINGS))

    @cached_property
    def lines(self) -> dict[float, str]:
        """Each size of the report's own period, largest first, with its most general fact as text."""
        own = self._items.filter("is_own").sort(
            -pl.col("size"), pl.col("dimensions").str.len_bytes().fill_null(0), "concept"
        )
        lines: dict[float, str] = {}
        for concept, dimensions, value in own.select("concept", "dimensions", "value").rows():
            members = re.findall(r"=(?:[\w-]+:)?(\w+?)(?:Member)?\b", dimensions or "")
            name = " ".join([concept.rpartition(":")[2][:90], *members[:2]])
            lines.setdefault(abs(value), f"{name}: {value:,.0f}")
        return lines

    @cached_property
    def of_other_periods(self) -> set[float]:
        """The sizes that are tagged as an item of another period, and as nothing within the report's own."""
        if (start := self._facts.filter("is_own")["period_start"].min()) is None:
            return set()
        within = self._facts.filter(pl.coalesce("period_start", "period_end") >= start)
        return set(self._items.drop_nulls("period_start")["size"]) - set(within["size"])
