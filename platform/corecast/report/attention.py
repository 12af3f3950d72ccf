"""Which of the `problems` a run's summary brings to the user's attention."""

from collections.abc import Iterator, Sequence

from corecast.store.codes import Code
from corecast.store.warehouse import Warehouse

SHOWN = 5  # problems of one code


def attention(warehouse: Warehouse, ciks: Sequence[int]) -> Iterator[str]:
    """A sentence for every error, and for each warning about an input or these companies' latest year."""
    found = warehouse.query(
        """
        WITH latest AS (SELECT cik, max(fiscal_year) AS latest FROM fundamentals GROUP BY cik)
        SELECT DISTINCT severity, code, cik, coalesce(cik IN $1::BIGINT[], false) AS is_asked, concat(
            nullif(concat_ws(', ', coalesce(ticker, 'CIK ' || cik), if(asset = 'core_readings', method, NULL),
                'fiscal ' || fiscal_year), '') || ': ',
            rtrim(reason, '.'), '.'
        ) AS sentence
        FROM problems LEFT JOIN companies USING (cik) LEFT JOIN latest USING (cik)
        WHERE severity = 'error' OR severity = 'warning' AND (
            cik IS NULL AND fiscal_year IS NULL
            OR cik IN $1::BIGINT[] AND coalesce(fiscal_year >= latest, true)
        )
        ORDER BY severity, code, is_asked DESC, sentence
        """,
        [list(ciks)],
    )
    for (code,), rows in found.group_by("code", maintain_order=True):
        # A company's downloads mostly fail for one cause.
        shown = (rows.filter(rows["cik"].is_first_distinct()) if code == Code.DOWNLOAD_FAILED else rows)[
            :SHOWN
        ]
        yield from shown["sentence"]
        if more := rows.height - shown.height:
            yield f"The `problems` table has {more:,} more like that, with the code {code}."
    untrained = warehouse.query(
        """SELECT fiscal_year, reason FROM problems
        WHERE asset = 'earnings_forecasts' AND model = 'corecast' AND code = ?
        AND fiscal_year = (SELECT max(fiscal_year) FROM earnings_forecasts)""",
        [Code.TOO_LITTLE_HISTORY.value],
    )
    for year, reason in untrained.rows():
        yield f"Fiscal {year} has only baseline forecasts: {reason}. Give a larger --panel or --facts."
