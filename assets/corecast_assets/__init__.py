"""Thin Dagster assets over the corecast library, one module per group."""

import warnings

warnings.filterwarnings("ignore", "Parameter `(backfill_policy|allow_nonexistent)")  # Dagster calls them beta
