"""Compare annual lines with SimFin's reading of the same 10-Ks."""

from datetime import timedelta
from pathlib import Path

import polars as pl

MATCHED = {"net_income": 0.005, "total_assets": 0.001}  # A year is compared only where these agree.
SMALLEST = 0.005  # of assets


def compare(ours: pl.DataFrame, vendor_file: Path) -> pl.DataFrame:
    """One row a line and year that can be compared, with whether it is `bad` and whether it is `near`."""
    vendor = pl.read_csv(vendor_file, try_parse_dates=True, infer_schema_length=None)
    lines = [name for name in vendor.columns[2:] if name not in (*MATCHED, "abnormal_charges")]
    month_end = (pl.col("period_end") - timedelta(days=15)).dt.month_end()
    years = vendor.join(ours.with_columns(month_end=month_end), on=["cik", "month_end"], suffix="_ours")
    years = years.filter((pl.col(f"{n}_ours") / pl.col(n) - 1).abs() <= most for n, most in MATCHED.items())
    rows = pl.concat(
        years.filter(pl.col(name).abs() > SMALLEST * pl.col("total_assets")).select(
            "cik", "month_end", line=pl.lit(name), ratio=pl.col(f"{name}_ours") / pl.col(name)
        )
        for name in lines
    )
    ratio = pl.col("ratio")
    return rows.with_columns(
        bad=~ratio.is_between(0.5, 2).fill_null(False), near=((ratio - 1).abs() <= 0.05).fill_null(False)
    )


def summary(rows: pl.DataFrame) -> str:
    bad, near = rows.select(pl.mean("bad"), pl.mean("near")).row(0)
    return f"{rows.height:,} lines: {bad:.1%} missing or off by more than twofold, {near:.1%} within 5%"
