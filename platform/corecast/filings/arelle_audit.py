"""Check a filing, and our reading of it, with Arelle."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from corecast.filings.arelle_model import UNLOADED, arelle_facts, arelle_model, lacks_taxonomy
from corecast.filings.facts import KEY, describe
from corecast.filings.reader import read_facts
from corecast.filings.submission import opened

_LONGEST = 240
# What follows from a missing taxonomy, and says nothing of the filing.
_UNDEFINED = (*UNLOADED, "missing", "xmlSchema", "lxml", "xbrl", "ix11.11.1.2", "ix11.12.1.2")


def audit(path: str | Path, taxonomy: Path | None = None) -> list[str]:
    """Arelle's validation messages, one line for each kind, and every number on which we disagree.

    `taxonomy` is a folder or zip laid out like Arelle's web cache. A filing without XBRL gives nothing.
    """
    ours = read_facts(path)
    with opened(path) as submission:
        if not submission.tagged:
            return []
        with arelle_model(Path(path), submission, taxonomy, validate=True) as (model, log):
            lines = []
            if lacks_taxonomy(model):
                lines.append(
                    "Arelle did not validate the filing in full: its schema or taxonomy is not at hand."
                )
                log = [entry for entry in log if not entry["code"].startswith(_UNDEFINED)]
                if submission.tagged[0].format == "instance":
                    return lines
            return lines + _messages(log) + disagreements(ours, arelle_facts(model).frame())


def disagreements(ours: pl.DataFrame, arelles: pl.DataFrame) -> list[str]:
    """The numeric facts that only one side has, or that have two values."""
    mine, theirs = (
        {(row[0], row[1], row[2:5]): row[5] for row in facts.drop_nulls("unit").select(*KEY, "value").rows()}
        for facts in (ours, arelles)
    )
    return [
        f"{describe(key)}: we read {mine.get(key, 'nothing')}, Arelle reads {theirs.get(key, 'nothing')}."
        for key in mine | theirs
        if mine.get(key, "nothing") != theirs.get(key, "nothing")
    ]


def _messages(log: list[dict[str, Any]]) -> list[str]:
    by_code = defaultdict(list)
    for entry in log:
        by_code[entry["code"]].append(" ".join(entry["message"]["text"].split())[:_LONGEST])
    return [
        f"Arelle: {first}" + (f" (and {len(others)} more of this kind)" if others else "")
        for first, *others in by_code.values()
    ]
