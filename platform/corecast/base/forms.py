"""The SEC's form names."""

import polars as pl

ORIGINAL_10K = ("10-K", "10-K405", "10-KSB", "10KSB", "10KSB40", "10-KT", "10KT405")
ANY_10K = (*ORIGINAL_10K, *(f"{form}/A" for form in ORIGINAL_10K))
ANY_10Q = ("10-Q", "10-Q/A", "10-QT", "10-QT/A")

is_original_10k = pl.col("form").is_in(ORIGINAL_10K)
is_10k = pl.col("form").is_in(ANY_10K)
is_10q = pl.col("form").is_in(ANY_10Q)
is_amendment = pl.col("form").str.ends_with("/A")
is_transition = pl.col("form").str.contains("[KQ]T")
