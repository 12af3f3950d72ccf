"""`corecast_text`: an annual classifier on the built-in features, with the words of Items 1A and 7."""

import polars as pl

from corecast.forecasting import ensemble
from corecast.forecasting.inputs.text import has_documents
from corecast.forecasting.training import Learned, training_rows


def classify(past: pl.DataFrame) -> Learned:
    """Train on the panel too, but only once enough companies have documents to make a difference."""
    training_rows(past.filter(has_documents), pl.col("outcome"))
    return ensemble.direction(past)


def with_documents(rows: pl.DataFrame) -> pl.DataFrame:
    """Companies with documents train this model, in the panel or not, and only they get its forecasts.

    A predecessor's year can be its successor's too. It trains once, from a row with documents if one has any.
    """
    trains = pl.col("in_panel") | has_documents
    best = pl.col("cik").sort_by(trains, has_documents, "cik").last().over("accession", "total_assets")
    return rows.with_columns(
        in_panel=trains & (pl.col("cik") == best), wanted=pl.col("wanted") & has_documents
    )
