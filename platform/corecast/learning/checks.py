"""The check that no forecast has seen its future."""

from corecast.store.checks import Check
from corecast.store.schema import Table


def no_look_ahead(table: Table) -> Check:
    """For a table of the walk-forward, which records the latest date in the rows that each fit was given."""
    unit = ", ".join(table.unit)
    source = f"""{table.name} LEFT JOIN (
        SELECT {unit}, trained_through FROM ledger WHERE asset = '{table.name}'
    ) USING ({unit})"""
    holds = "coalesce(trained_through <= least(known_at, make_date(fiscal_year, 6, 30)), true)"
    if "accession" in table.columns:
        reports = "SELECT cik, accession, known_at AS filed FROM fundamentals"
        source += f" LEFT JOIN ({reports}) USING (cik, accession)"
        holds += " AND coalesce(filed <= known_at, true)"
    return Check(
        table,
        "no_look_ahead",
        "No model learned from anything made public after its 30 June, or after one of its forecasts. "
        "No forecast is dated before its 10-K.",
        f"SELECT fiscal_year, {holds} AS holds FROM {source}",
        blocking=True,
    )


def trained_before_filing(table: Table) -> Check:
    """For a table whose rows each hold the latest date in what their fit was given."""
    reports = "SELECT cik, accession, min(known_at) AS filed FROM statements GROUP BY ALL"
    return Check(
        table,
        "no_look_ahead",
        "No model learned from anything made public on or after the day of the report that it uses. "
        "No forecast is dated before its report.",
        f"""SELECT fiscal_year,
            coalesce(trained_through < least(filed, known_at), true)
            AND coalesce(filed <= known_at, true) AS holds
        FROM {table.name} LEFT JOIN ({reports}) USING (cik, accession)""",
        blocking=True,
    )
