"""The outside world, as Dagster resources."""
