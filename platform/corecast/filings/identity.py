"""Whose filing this is, from what the file and its path state. Nothing is guessed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path

import polars as pl

from corecast.filings.forms import FORMS, form_of
from corecast.filings.registrants import Registrant, registrants
from corecast.filings.submission import Submission, WrongKind

_COVER = 6_000  # characters
_COVER_FORM = re.compile(
    r"^\W*(?:(?:annual|quarterly|transition) report on |.{0,80}(?:commission|20549)\W*)?form\W+"
    r"(10 ?-? ?[KQD](?:-?SB|T|405)?|(?:[68]|11)-K|[24]0-F|[SFN]-\d{1,2}|N-CSR)( ?/ ?A)?\b"
    r"|^\W*(schedule 1[34][ACDG])\b",
    re.I | re.M,
)
_COVER_NAME = re.compile(r"^(.{3,100}?)\s*\(exact name of (?:the )?registrant", re.I | re.M)
_ACCESSION = re.compile(r"(?<!\d)(\d{10})-?(\d{2})-?(\d{6})(?!\d)")
_FILE_NAME = re.compile(r"(\d{1,10})-(\d{4}-\d\d-\d\d)(?!\d)")


@dataclass(frozen=True)
class Identity:
    """Who filed a document, on which form and for which period. What the file does not state is None."""

    cik: int | None = None
    name: str | None = None
    ticker: str | None = None
    accession: str | None = None
    form: str | None = None
    period_end: date | None = None
    filed: date | None = None
    co_registrants: tuple[Registrant, ...] = ()  # the others of a combined filing


def find_identity(
    path: Path, submission: Submission, facts: pl.DataFrame, lines: Callable[[], list[str]]
) -> Identity:
    """The filing's identity, from its SGML header, tagged facts, cover page and path.

    The document outranks the header on whose it is and on its period: the header lists a combined filing's
    filers in any order, and sometimes gives the filing day as the period. Any other form is refused.
    """

    def header(label: str) -> str | None:
        found = re.search(rf"{label}:[ \t]*(\S.*)", submission.header)
        return found[1].strip() if found else None

    @cache
    def cover() -> str:
        return "\n".join(lines()[:200])[:_COVER].replace("‑", "-").replace("–", "-")

    def on_cover(pattern: re.Pattern[str]) -> str | None:
        found = pattern.search(cover())
        return found and " ".join(found.groups()).strip("| ")

    tagged = facts.filter(pl.col("concept").str.starts_with("dei:"), pl.col("text") != "")
    rows = tagged.select("concept", "text", "dimensions").rows()
    # The first fact without dimensions wins. Only the ticker may have one: it is often tagged by share class.
    dei = {concept[4:]: text for concept, text, dimensions in rows[::-1] if dimensions is None}
    tickers = [
        dei.get("TradingSymbol"),
        *(text for concept, text, _ in rows if concept == "dei:TradingSymbol"),
    ]
    named = _FILE_NAME.match(path.name)
    accessions = _ACCESSION.findall("/".join(path.absolute().parts[-2:]))

    form = header("CONFORMED SUBMISSION TYPE") or submission.main.type or dei.get("DocumentType")
    form = _cover_form(cover()) if form in (None, "EX-101.INS") else form
    if form and not any(form.upper() in each.types for each in FORMS):
        raise WrongKind(f"it is of type {form}, not a {' or '.join(each.name for each in FORMS)}.")
    everyone = registrants(submission.header, facts)
    main = everyone[0] if everyone else None
    cik = main.cik if main else header("CENTRAL INDEX KEY") or (named and named[1])
    filed = _date(header("FILED AS OF DATE"), "%Y%m%d")

    def period_ends() -> Iterator[date | None]:
        yield _date(dei.get("DocumentPeriodEndDate"), "%Y-%m-%d")
        yield _date(on_cover(form_of(form and form.upper()).period), "%B %d %Y")
        yield _date(header("CONFORMED PERIOD OF REPORT"), "%Y%m%d")
        yield _date(named and named[2], "%Y-%m-%d")

    return Identity(
        cik=int(cik) if cik and re.fullmatch("[0-9]{1,10}", str(cik)) else None,
        name=(main and main.name)
        or dei.get("EntityRegistrantName")
        or header("COMPANY CONFORMED NAME")
        or on_cover(_COVER_NAME),
        ticker=next((t.upper() for t in tickers if t and t.upper() not in ("NONE", "N/A", "NA")), None),
        accession=header("ACCESSION NUMBER") or ("-".join(accessions[-1]) if accessions else None),
        form=form and form.upper(),
        period_end=next((end for end in period_ends() if end and end <= (filed or end)), None),
        filed=filed,
        co_registrants=tuple(everyone[1:]),
    )


def _cover_form(cover: str) -> str | None:
    if not (found := _COVER_FORM.search(cover)):
        return None
    form, amended, schedule = found.groups()
    return schedule or re.sub(r"^10\W*", "10-", form).upper().replace("-SB", "SB") + "/A" * bool(amended)


def _date(text: str | None, layout: str) -> date | None:
    try:
        return datetime.strptime(text or "", layout).date()
    except ValueError:
        return None
