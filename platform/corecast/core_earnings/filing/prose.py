"""Candidates from sentences that say that a charge or a gain was booked in the report's period."""

import re
from collections.abc import Iterator

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.dating import is_dated_now
from corecast.core_earnings.filing.kinds import NETTED, kinds_of, may_hold
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.filing.tax_table import tax_kind
from corecast.core_earnings.filing.wording import BOOKED, CHANGE, NOT_BOOKED, RECURS, STEMS, direction
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.grids import last_digit
from corecast.core_earnings.printed.layout import sentences
from corecast.core_earnings.printed.rows import is_row

_NOUN = (
    r"(?:(?:charge|gain|cost|expense|benefit|impairment|write-?(?:down|off))s?"
    r"|loss(?:es)?|fees|credit|step-up|release|reversal)"
)
_NOUNS = re.compile(_NOUN)
_WORD = r"[\w&’'-]+"
# `a restructuring charge of $5`; and `a $5 restructuring charge` or `$5 of severance costs`.
_OF = re.compile(r",? (?:of|totaling|totaled|were|was|in the amount of) (?:approximately |about |an? )?\$$")
_NAMED_BEFORE = re.compile(
    rf"(?:{_WORD},? ){{0,7}}{_NOUN}(?: (?:on|of|to|for|from|in|related|associated|and)(?: {_WORD}){{1,9}})?$"
)
_NAMED_AFTER = re.compile(
    rf"\)? (?:of |in )?((?:(?!(?:in|for|to|on|of|from|during|related|and"
    rf"|or)\b){_WORD},? ){{0,6}}?{_NOUN})\b(?! (?:oblig|liabilit|plan|pay|facilit|carry|reserve|ratio))"
)
_CLAUSE_END = re.compile(
    r"[;:(]|, (?:and|which|as|compared|partially|offset|or)\b| (?:and|offset by|compared) (?:an? |to )?$"
)
_AFTER_TAX = re.compile(r"after[- ]tax|net of (?:income )?tax")
_NET_OF_IT = re.compile(r"(?:,? or| \(|,) ?(?:or )?(?:approximately )?\$")
_REST_OF_LIST = re.compile(r"^(?:,? (?:and )?\$[\d.,]*\d(?: [mb]illion)?)+(?:, respectively,?)?|^ ?\([^)]*\)")
# The names of a change, of a result, and of the sum of the cash flows' steps.
_NO_ITEM = re.compile(
    r"\b(?:higher|lower|increased|decreased)\b|^net (?:income|loss) (?!on)|non-?cash (?:charges|expenses)$"
)
_IS_TAX = re.compile(r"\btax")
_BASIS = re.compile(r"(?:pre|before|after)[- ]?tax|net of tax|retention tax|non-?taxable")
LONGEST_PHRASE = 130  # characters


def sentence_items(document: Document) -> Iterator[Candidate]:
    """Each amount that a sentence of MD&A or the notes names as an item of this period."""
    mentioning = document.lines_with(STEMS)
    for index in document.discussed:
        line = document.lines[index]
        if "$" not in line or is_row(line) or not (index in mentioning or "tax" in line):
            continue
        for offset, sentence in sentences(line):
            words = sentence.lower()
            if "$" not in words or len(words) != len(sentence) or not _NOUNS.search(words):
                continue
            if BOOKED.search(words) and not NOT_BOOKED.search(words):
                yield from _items(document, index, offset, sentence)


def _items(document: Document, index: int, offset: int, sentence: str) -> Iterator[Candidate]:
    words = sentence.lower()
    amounts = [each for each in figures(sentence) if each.has_dollar_sign and each.is_money]
    for figure, previous, following in zip(amounts, [None, *amounts], [*amounts[1:], None], strict=False):
        before, rest = (
            words[_end(words, previous) if previous else 0 : figure.start],
            words[_end(words, figure) :],
        )
        name, about = _phrase(before, rest)
        kinds, way = _meaning(name, about)
        if not kinds or figure.is_negative or not figure.number or CHANGE.search(before[-80:]):
            continue
        in_line = figure._replace(start=offset + figure.start)
        size = figure.times(scale := document.layout.scale(index, in_line))
        if not _is_own(document, index, in_line, size):
            continue
        stated_tax = None
        if following and _NET_OF_IT.fullmatch(words[_end(words, figure) : following.start]):
            net = following.times(following.scale or scale)
            is_net = (
                _AFTER_TAX.match(words[_end(words, following) :].lstrip(" ,")) and size / 2 <= net <= size
            )
            stated_tax = way * (size - net) if is_net else None
        yield Candidate(
            Source.SENTENCE,
            index,
            index,
            kinds,
            CATEGORIES[kinds[0]].description,
            way * size,
            scale * last_digit(figure.digits),
            sentence,
            may_hold(f"{name} {about}"),
            stated_tax,
            is_after_tax=bool(_AFTER_TAX.search(name) or _AFTER_TAX.match(rest.lstrip(" ,("))),
        )


def _end(words: str, figure: Figure) -> int:
    """Where a figure ends, with its unit."""
    end = figure.start + len(figure.digits)
    unit = re.match(r"[ -]?(?:thousand|million|billion)", words[end : end + 10])
    return end + (unit.end() if unit else 0)


def _phrase(before: str, rest: str) -> tuple[str, str]:
    """The words that name an amount, if any do, and those that say what it is for."""
    rest = _REST_OF_LIST.sub("", rest)
    about = _CLAUSE_END.split(rest.partition("$")[0][:LONGEST_PHRASE])[0]
    if joined := _OF.search(before[-50:]):
        subject = BOOKED.split(before[: len(before) - len(joined[0])][-LONGEST_PHRASE:])[-1]
        if named := _NAMED_BEFORE.search(subject):
            return named[0], about
    named = _NAMED_AFTER.match(rest)
    return named[1] if named else "", about


def _meaning(name: str, about: str) -> tuple[tuple[str, ...], int]:
    """The kinds that a phrase names, with 1 for a charge or -1 for a gain."""
    if not name or _NO_ITEM.search(name):
        return (), 0
    if re.search("release|reversal", name) and "valuation allowance" in f"{name} {about}":
        return ("valuation_allowance",), -1
    if _IS_TAX.search(_BASIS.sub("", name)):
        kind = tax_kind(f"{name} {about}") if re.search(r"tax (?:benefit|expense|charge)", name) else None
        return (kind,) if kind else (), -1 if "benefit" in name else 1
    kinds = kinds_of(name)
    if kinds in ((), ("other",)):
        kinds = () if RECURS.search(about) else kinds_of(f"{name} {about}")
    if (
        kinds
        and kinds[0] in (*NETTED, "debt_extinguishment")
        and not re.search("gain|loss|charge|impair", name)
    ):
        return (), 0
    way = -1 if re.search("gain|revers|release|recover", name) else direction(_NOUNS.findall(name)[-1]) or 1
    return () if RECURS.search(name) or ("gain" in name and "loss" in name) else kinds, way


def _is_own(document: Document, index: int, figure: Figure, size: float) -> bool:
    """Whether an amount is of the report's period: its words or a tag say so, and nothing says otherwise."""
    is_tagged = size in document.facts.own_sizes
    is_tagged_otherwise = size in document.facts.other_sizes and figure.precision > 1
    if is_tagged_otherwise or document.layout.other_period(index, figure):
        return False
    is_dated = is_dated_now(document, index, figure)
    return is_tagged if is_dated is None else is_dated
