"""The outline of each form that the reader takes: its Items, their titles, and the role of each."""

import re
from dataclasses import dataclass
from functools import cached_property

from corecast.base.forms import ANY_10K, ANY_10Q

_DISCUSSION = r"(?:combined )?(?:management|trustee)\W*s?\W* (?:discussion|narrative)|plan of operation|md&a"
_MARKET_RISK = r"qua[ln]\w+ (?:and|&) qua[ln]"


@dataclass(frozen=True, eq=False)
class Form:
    """A form's outline. An Item's key is its number, led by its Part where numbers repeat: "7", "II-1A"."""

    name: str
    types: tuple[str, ...]  # EDGAR's names for the form and its variants
    title_words: dict[str, str]  # each Item in order, with the opening words that its title has had
    statements: str
    discussion: str
    risks: str | None  # None where the Item may be left out, or only refer to another report
    business: str | None
    is_interim: bool  # its statements are condensed, and it updates an annual report
    period: re.Pattern[str]  # the month, day and year of the period's end, on the cover
    divider: re.Pattern[str]  # a line above an Item's heading that is no part of the Item before
    index_gap: int  # characters; no index has more between two labels
    cited_exhibits: tuple[str, ...]  # those that hold a part of the report only if an Item cites them

    @cached_property
    def titles(self) -> dict[str, re.Pattern[str]]:
        return {
            item: re.compile(words.replace(" ", r"\s*"), re.I) for item, words in self.title_words.items()
        }

    @cached_property
    def order(self) -> dict[str, int]:
        return {item: place for place, item in enumerate(self.title_words)}

    @cached_property
    def main_items(self) -> tuple[str, ...]:
        """The Items whose absence needs a reason."""
        roles = (self.business, self.risks, self.discussion, self.statements)
        return tuple(item for item in self.order if item in roles)

    @cached_property
    def numbers_repeat(self) -> bool:
        return any(map(part_of, self.order))

    def numbered(self, number: str) -> list[str]:
        """The Items that have a number, such as "1A", in any Part."""
        return [item for item in self.order if item.rpartition("-")[2] == number]


def part_of(item: str) -> str:
    """The Part that an Item's key names, if any."""
    return item.rpartition("-")[0]


ANNUAL = Form(
    name="10-K",
    types=ANY_10K,
    title_words={
        "1": r"(?:description of |our |the )?business",
        "1A": r"risk factors",
        "1B": r"unresolved",
        "1C": r"cyber",
        "2": r"(?:description of )?propert",
        "3": r"legal proceedings",
        "4": r"mine safety|submission of|\W*(?:removed|reserved)",
        "4A": r"(?:information about our )?executive officers",
        "5": r"market (?:for|price)",
        "6": r"selected (?:\w+ ){0,2}financial|\W*(?:removed|reserved)",
        "7": _DISCUSSION,
        "7A": _MARKET_RISK,
        "8": r"(?:consolidated |audited )?financial statements",
        "9": r"changes in and disagree|disagreements",
        "9A": r"controls and procedures",
        "9B": r"other information",
        "9C": r"disclosures? regarding foreign",
        "10": r"directors",
        "11": r"executive compensation",
        "12": r"security ownership",
        "13": r"certain relationships",
        "14": r"principal account|exhibits|controls and procedures",
        "15": r"exhibits?|financial statements",
        "16": r"(?:form )?10-k summary|principal account",
    },
    statements="8",
    discussion="7",
    risks="1A",
    business="1",
    is_interim=False,
    period=re.compile(r"(?:fiscal|the)\s+year\s+ended:?[\s|]+([a-z]+)\s+(\d{1,2})\s*,?\s*(\d{4})", re.I),
    divider=re.compile(r"part [iv]+\W*(?:other information|financial information)?", re.I),
    index_gap=1_500,
    cited_exhibits=("99",),
)

QUARTERLY = Form(
    name="10-Q",
    types=(*ANY_10Q, "10-QSB", "10-QSB/A", "10QSB", "10QSB/A"),
    title_words={
        "I-1": r"(?:\(?(?:condensed|consolidated|combined|unaudited|interim|and)\W* )*financial statements?",
        "I-2": _DISCUSSION,
        "I-3": _MARKET_RISK,
        "I-4": r"(?:t\W+)?(?:evaluation of )?(?:disclosure )?controls? (?:and|&) procedures",  # once Item 4T
        "II-1": r"legal proceeding",
        "II-1A": r"risk factors",
        "II-2": r"(?:recent sales of )?unregistered(?: sales?)?|changes? in securities"
        r"|(?:issuer )?(?:re)?purchases of equity",
        "II-3": r"defaults? (?:up)?on(?: senior)?",
        "II-4": r"mine safety(?: disclosure)?|submission of|\W*(?:removed|reserved)",
        "II-5": r"other information",
        "II-6": r"exhibits?",
    },
    statements="I-1",
    discussion="I-2",
    risks=None,
    business=None,
    is_interim=True,
    period=re.compile(
        r"(?:(?:quarter|period|months|weeks)\s+end(?:ed|ing)|transition\s+period\s+from\W[^\n]{6,40}?\bto)"
        r"[\s|:_]+([a-z]+)\s+(\d{1,2})\s*,?\s*(\d{4})",
        re.I,
    ),
    divider=re.compile(
        r"[\s|]*+(?:(?=\w)(?:part (?:i+|[12]))?\W*+(?:(?:other|financial) information)?"
        r"\W*+(?:unaudited|continued)?\W*+|table of contents"
        r"|item \d[\d, a]*|item \da?\. [a-z ,'’]{5,100}"  # the next Item's running headers
        r"|management\W*s discussion and analysis[a-z ]{0,55}"
        r"|(?:of )?financial condition and results of operations)",
        re.I,
    ),
    index_gap=4_000,  # the entry of Item 1 may list every note
    cited_exhibits=("19", "99"),
)

FORMS = (ANNUAL, QUARTERLY)


def form_of(kind: str | None) -> Form:
    """The outline for one of EDGAR's types. A document that names none is taken for a 10-K."""
    return next((form for form in FORMS if kind in form.types), ANNUAL)
