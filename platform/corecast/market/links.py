"""Which company a security belongs to, and when."""

import polars as pl

from corecast.sources.tables import predecessors_of
from corecast.sources.tickers import normalise_ticker

SCHEMA = {"security": pl.String, "cik": pl.Int64, "start": pl.Date, "end": pl.Date}
day = pl.col("date")
covered = ((day >= pl.col("start")).fill_null(True)) & (day <= pl.col("end")).fill_null(True)


def security_links(quotes: pl.DataFrame, companies: pl.DataFrame, links: pl.DataFrame | None) -> pl.DataFrame:
    """The links of these quotes: by their own `cik`, or else by `links`, or else by today's tickers."""
    found = [pl.DataFrame(schema=SCHEMA)]
    if "cik" in quotes:
        spans = quotes.drop_nulls("cik").group_by("security", "cik").agg(start=day.min(), end=day.max())
        found.append(spans)
    names = quotes.select("security", name="security").unique()
    if "permno" in quotes and "ticker" in quotes:  # a ticker means its latest holder
        last = (
            quotes.drop_nulls("ticker")
            .sort("date", "security")
            .unique("security", keep="last", maintain_order=True)
        )
        names = pl.concat([names, last.unique("ticker", keep="last").select("security", name="ticker")])
    today = companies.select("cik", security=normalise_ticker(pl.col("ticker")))
    for source in (links, today):
        if source is not None:
            unlinked = names.join(pl.concat(found, how="diagonal"), on="security", how="anti")
            found.append(unlinked.join(source.rename({"security": "name"}), on="name").drop("name"))
    return _with_successors(pl.concat(found, how="diagonal"), companies)


def _with_successors(links: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """Give a predecessor's securities to its successor. `history` is the company's current CIK."""
    earlier = predecessors_of(companies).drop("succeeded_on")
    links = links.join(earlier, on="cik", how="left").with_columns(history=pl.coalesce("successor", "cik"))
    own = links.filter(~pl.col("is_absorbed").fill_null(False))
    return pl.concat([own, links.with_columns(cik="history")]).drop("successor", "is_absorbed").unique()


def of_securities(rows: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Dated rows about a `cik`, given instead to each `security` that was the company's on that day."""
    return rows.join(links, on="cik").filter(covered).select("security", *rows.drop("cik").columns).unique()


def listed_splits(
    quotes: pl.DataFrame, listed: pl.DataFrame | None, links: pl.DataFrame, companies: pl.DataFrame
) -> pl.DataFrame | None:
    """The splits in the quotes' own column, or else the `listed` ones. None if there is neither.

    A list may name a company by its CIK or its ticker where the prices use another id.
    """
    if "split" in quotes:
        return quotes.filter(pl.col("split") > 0, pl.col("split") != 1).select("security", "date", "split")
    if listed is None:
        return None
    tickers = companies.select("cik", security=normalise_ticker(pl.col("ticker")))
    numbers = links.select("cik", security=pl.format("CIK {}", "cik")).unique()
    is_own = pl.col("security").is_in(pl.concat([links["security"], quotes["security"].unique()]).implode())
    own, others = listed.filter(is_own), listed.filter(~is_own)
    others = others.join(pl.concat([tickers, numbers]), on="security")
    found = pl.concat([own, of_securities(others.drop("security"), links)])
    return found.filter(pl.col("split") != 1).unique(["security", "date"], keep="first", maintain_order=True)


def linked(rows: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Dated rows with each `cik` whose link covers them. `shared` marks a row of several companies."""
    found = rows.join(links, on="security").filter(covered).drop("start", "end").unique()
    return found.with_columns(shared=pl.col("history").n_unique().over("security", "date") > 1).drop(
        "history"
    )
