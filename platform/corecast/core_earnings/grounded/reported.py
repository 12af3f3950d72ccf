"""Net income, EPS and the share count as a reply quotes them, for a filing that has no other source."""

import re

from corecast.core_earnings.filing.reported import EPS_TOLERANCE
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.answer import Answer, Claim
from corecast.core_earnings.grounded.quotes import Cited, Quotes, Rejected

_NET_INCOME = re.compile(
    r"\bnet\W+(?:income|earnings|loss|profit)|(?:income|earnings|loss|profit)\)? (?:attrib|for the year)"
    r"|^\W*(?:(?:income|earnings|loss|profit)[\W\d]*)+$",
    re.I,
)
_NOT_NET_INCOME = re.compile(
    r"\bbefore\b|comprehensive|continu|pro forma|(?:attributable|applicable) to (?:non-?contr|minority)",
    re.I,
)


def quoted_figures(reported: Reported, answer: Answer, quotes: Quotes, notes: list[str]) -> Reported:
    """`reported`, with each of the three that it lacks taken from a checked quote."""

    def cite(name: str, claim: Claim | None, is_income: bool = False) -> Cited | None:
        try:
            cited = quotes.cite(claim, in_dollars=is_income) if claim else None
            if cited and is_income and not _is_net_income(cited):
                raise Rejected("it is about something else")
        except Rejected as error:
            notes.append(f"the quote for {name} is not used: {error}")
            return None
        if cited:
            notes.append(f"XBRL does not give {name}, so it is from the statements: “{cited.words}”")
        return cited

    income, eps, shares, *_ = reported
    if income is None and (cited := cite("net income", answer.net_income, is_income=True)):
        income = -cited.size if cited.figure.is_negative or _is_loss(cited.words) else cited.size
    if eps is None and (cited := cite("diluted EPS", answer.diluted_eps)):
        is_negative = cited.figure.is_negative or ((income or 0) < 0 and _is_loss(cited.words))
        eps = cited.figure.times(-1 if is_negative else 1)
    if shares is None and eps is not None and income:
        # A statement in millions may count its shares in thousands. Only one unit ties to EPS.
        cited = cite("the diluted share count", answer.diluted_shares)
        counts = [cited.figure.times(scale) for scale in (1, 1e3, 1e6)] if cited else []
        shares = next(
            (n for n in counts if n and abs(income / n - eps) <= 0.005 + EPS_TOLERANCE * abs(eps)), None
        )
        if cited and not shares:
            notes.append("net income over that share count is far from EPS, so the count is not used")
    return reported._replace(net_income=income, eps_diluted=eps, diluted_shares=shares)


def _is_net_income(cited: Cited) -> bool:
    """Whether a figure is net income, by its sentence or its row's label, which may start a line above."""
    before = cited.around[0]
    label = cited.words if "\n" in cited.words else before.rpartition(". ")[2] or before
    return bool(_NET_INCOME.search(label)) and not _NOT_NET_INCOME.search(label)


def _is_loss(label: str) -> bool:
    """Whether a label names only a loss. Such a line may print its amount with no brackets."""
    return bool(re.search("loss", label, re.I)) and not re.search("income|earnings|profit", label, re.I)
