"""The sheets of an Excel workbook, as rows of text."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from zipfile import ZipFile

from corecast.userfiles.header import Row
from corecast.userfiles.sheet import UNSAVED


def read_tabs(body: bytes) -> dict[str, Callable[[], Iterator[Row]]]:
    """For each sheet's title, a function that gives its rows. A formula with no saved value is `UNSAVED`."""
    from openpyxl import load_workbook

    with ZipFile(io.BytesIO(body)) as parts:
        xml = (parts.read(name) for name in parts.namelist() if "worksheets/" in name)
        has_formulas = any(re.search(rb"<(\w+:)?f[ >]", each) for each in xml)
        # A program that calculates nothing saves 0 for each formula, and asks Excel to do the sums.
        books = (parts.read(name) for name in parts.namelist() if name.endswith("workbook.xml"))
        unsaved = (None, 0) if any(b'fullCalcOnLoad="1"' in each for each in books) else (None,)
    tabs = load_workbook(io.BytesIO(body), read_only=True, data_only=True).worksheets
    written = load_workbook(io.BytesIO(body), read_only=True).worksheets if has_formulas else tabs
    return {tab.title: partial(_rows, tab, own, unsaved) for tab, own in zip(tabs, written, strict=True)}


def _rows(tab: Any, written: Any, unsaved: tuple[int | None, ...]) -> Iterator[Row]:
    """The rows of a sheet's saved values. `written` is the same sheet with its formulas, if it has any."""
    for each in (tab, written):
        each.reset_dimensions()  # some programs record the wrong ones
    if written is tab:
        return ([_as_text(value) for value in row] for row in tab.values)
    return (
        [
            UNSAVED
            if (own.data_type, cell.data_type) == ("f", "n") and cell.value in unsaved
            else _as_text(cell.value)
            for cell, own in zip(*rows, strict=True)
        ]
        for rows in zip(tab.rows, written.rows, strict=True)
    )


def _as_text(value: object) -> str:
    """A workbook's cell as text.

    A number gets a fourth decimal where its point could pass for a thousands separator.
    """
    text = "" if value is None else str(value)
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
