"""Figures as the columns of a table: `revenue`, `revenue_prior` and `revenue_concept`."""

import polars as pl

from corecast.base.keys import FILING
from corecast.store.problems import gather, problems_of
from corecast.xbrl.lines import LINES
from corecast.xbrl.statements.balancing import Remark
from corecast.xbrl.statements.figures import ROW
from corecast.xbrl.statements.reports import Pair


def line_columns(figures: Pair) -> pl.DataFrame:
    """Three columns a line, and a row a period."""
    now, prior = figures
    concepts = now.concept.copy()
    concepts[~now.known] = None
    return pl.DataFrame(
        [
            *(pl.Series(name, now[name], nan_to_null=True) for name in LINES),
            *(pl.Series(f"{name}_prior", prior[name], nan_to_null=True) for name in LINES),
            *(pl.Series(f"{name}_concept", concepts[ROW[name]].tolist(), pl.String) for name in LINES),
        ]
    )


def problems_from(remarks: list[Remark], reports: pl.DataFrame) -> pl.DataFrame:
    """The problems of these reports, each of which has its number in `report`."""
    numbers = reports["report"].to_numpy()
    subjects = reports.select(*FILING, "fiscal_year")
    found = ((remark, remark.where[numbers]) for remark in remarks)
    return gather(*(problems_of(subjects.filter(has), r.code, r.reason) for r, has in found if has.any()))
