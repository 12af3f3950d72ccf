"""Read the files that people bring, as they really save them. docs/files.md has the rules."""

from corecast.userfiles.formats import EXCEL, PARQUET, find_sheet, open_sheet, read_table, read_text, sheet_of
from corecast.userfiles.sheet import Field, Sheet, places
from corecast.userfiles.values import day, day_or_month, number, whole_number

__all__ = [
    "EXCEL",
    "PARQUET",
    "Field",
    "Sheet",
    "day",
    "day_or_month",
    "find_sheet",
    "number",
    "open_sheet",
    "places",
    "read_table",
    "read_text",
    "sheet_of",
    "whole_number",
]
