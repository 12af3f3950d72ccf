"""Check each 10-Q's statements and MD&A against the filer's own tags: `check_quarterlies.py [GROUP] [-v]`.

The statements must print the tagged total assets and net income, and hold the start of every note that the
filer tagged as a block of text. MD&A must treat results and liquidity, and hold neither the verdict on
controls nor half of those notes (filers repeat a few). `-v` prints the first and last lines of both.
"""

import re
import sys
from collections import Counter

import polars as pl
from corpus import recent

from corecast.filings import Filing, read_filing

NET_INCOME = ("NetIncomeLoss", "ProfitLoss", "NetIncomeLossAvailableToCommonStockholdersBasic")
VERDICT = re.compile("concluded.{0,200}disclosurecontrols")
OPENING = 30  # letters of a note


def letters(text: str) -> str:
    return re.sub("[^a-z]+", "", text.lower())


def prints(filing: Filing, *concepts: str) -> bool:
    """Whether the statements print the latest total of the first of the concepts that is tagged."""
    totals = filing.facts.filter(pl.col("dimensions").is_null()).drop_nulls("value").sort("period_end")
    values = (totals.filter(concept=f"us-gaap:{concept}")["value"] for concept in concepts)
    value = next((abs(each[-1]) for each in values if len(each)), None)
    if value is None:
        return False
    figures = {f"{value / scale:,.{places}f}" for scale in (1, 1e3, 1e6) for places in (0, 1)}
    return not figures.isdisjoint(re.findall(r"\d[\d,]*(?:\.\d+)?", filing.statements or ""))


def note_openings(filing: Filing) -> list[str]:
    """The first letters of each tagged note, where the text has them in the same order."""
    blocks = filing.facts.filter(pl.col("concept").str.contains("^us-gaap:.*DisclosureTextBlock$"))["text"]
    whole = letters(filing.text)
    openings = (letters(block or "")[: 4 * OPENING] for block in blocks)
    return [opening for opening in openings if len(opening) > OPENING and opening in whole]


def checks(filing: Filing) -> dict[str, bool]:
    statements, discussion = letters(filing.statements or ""), letters(filing.discussion or "")
    notes = note_openings(filing)
    return {
        "statements print total assets": prints(filing, "Assets"),
        "statements print net income": prints(filing, *NET_INCOME),
        "statements hold every tagged note": bool(notes) and all(note in statements for note in notes),
        "MD&A treats results and liquidity": "results" in discussion and "liquidity" in discussion,
        "MD&A starts after the notes": 2 * sum(note in discussion for note in notes) < len(notes),
        "MD&A ends before the controls": bool(discussion) and not VERDICT.search(discussion),
        "notes are cut": bool(filing.notes),
    }


def show_bounds(filing: Filing) -> None:
    for text in filter(None, (filing.statements, filing.discussion)):
        lines = text.split("\n")
        tail = "\n".join(lines[-3:])
        after = filing.text.partition(tail)[2][:50]
        print(f"  {text[:90]!r} ... {tail[-60:]!r}, before {after!r}")


if __name__ == "__main__":
    groups = recent("10-Q")
    for group in [name for name in sys.argv[1:] if name in groups] or groups:
        tally: Counter[str] = Counter()
        for path in groups[group]:
            filing = read_filing(path)
            passed = checks(filing)
            tally.update({name: int(holds) for name, holds in passed.items()}, all=int(all(passed.values())))
            if "-v" in sys.argv or not all(passed.values()):
                print(path.name, *(f"fails: {name}." for name, holds in passed.items() if not holds))
                show_bounds(filing)
        print(
            f"{group}, of {len(groups[group])}:", *(f"{n:4d} {name}" for name, n in tally.items()), sep="\n"
        )
