"""Thin Dagster assets over the corecast library, one module per group."""
