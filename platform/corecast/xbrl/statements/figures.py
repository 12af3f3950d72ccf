"""Every line's figure in many periods, as arrays."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from corecast.xbrl.lines import BALANCE_SHEET, LINES
from corecast.xbrl.statements.identities import TERMS

ROW = {name: row for row, name in enumerate(TERMS)}
NO_FORMULA = -1
IS_BALANCE = np.array([[name in BALANCE_SHEET] for name in ROW])
IS_POSITIVE = np.array([[TERMS[name].positive or name == "revenue"] for name in ROW])
IS_FLOW = np.array([[name in LINES and TERMS[name].unit == "USD"] for name in ROW]) & ~IS_BALANCE


@dataclass(frozen=True)
class Figures:
    """Each array has a row for each line, as `ROW` numbers them, and a column for each period."""

    value: np.ndarray  # NaN if unknown
    concept: np.ndarray  # what gave the value, in words
    formula: np.ndarray  # its place among the line's; each implying formula has its own negative number
    also_given_by: np.ndarray  # a bit for each formula that gives this value with no optional term
    confirmed: np.ndarray  # an identity holds with it

    @classmethod
    def unknown(cls, periods: int) -> Self:
        shape = len(ROW), periods
        return cls(
            np.full(shape, np.nan),
            np.full(shape, None, dtype=object),
            np.full(shape, NO_FORMULA, dtype=np.int16),
            np.zeros(shape, dtype=np.int64),
            np.zeros(shape, dtype=bool),
        )

    def __getitem__(self, name: str) -> np.ndarray:
        """A line's values."""
        return self.value[ROW[name]]

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.value)

    def at(self, periods: np.ndarray) -> Self:
        """These periods. One numbered -1 is unknown throughout."""
        if not self.value.size:
            return self.unknown(len(periods))
        taken = type(self)(*(getattr(self, each.name).take(periods, axis=1) for each in fields(self)))
        taken.value[:, periods < 0] = np.nan
        return taken

    def put(self, name: str, where: np.ndarray, value: np.ndarray | float, concept: np.ndarray | str) -> None:
        """Set a line in some periods, from arrays that cover them all."""
        np.copyto(self.value[ROW[name]], value, where=where)
        np.copyto(self.concept[ROW[name]], concept, where=where)

    def rescale(self, name: str, factor: np.ndarray) -> None:
        """Multiply a line by each period's factor, and show that in its concept."""
        row = ROW[name]
        for period in np.flatnonzero((factor != 1) & ~np.isnan(self.value[row])):
            self.value[row, period] = round(self.value[row, period] * factor[period], 8)
            self.concept[row, period] = f"({self.concept[row, period]}) * {factor[period]:.10g}"
