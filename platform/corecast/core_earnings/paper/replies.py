"""Read the replies of Shaffer and Wang's two methods. As in the paper, the model's own figure stands."""

import re
from collections.abc import Iterator
from itertools import takewhile
from math import log10
from typing import NamedTuple

from corecast.core_earnings.findings import Adjustment, Findings, Reported
from corecast.core_earnings.printed.amounts import figures
from corecast.core_earnings.printed.rows import declared_scale
from corecast.llm.messages import NoReply, without_reasoning

MILLION = 1e6  # the unit that the prompts ask for
UNTAXED = "the paper's method applies no tax"
_INCOME, _CORE = r"(?:gaap |reported )?net (?:\(loss\) )?(?:income|loss|earnings)", r"core earnings"
_TOTAL = re.compile(rf"(?:sub-?)?total\b|(?:estimated )?{_CORE}", re.I)

_NO_DOLLARS = re.compile(r"per (?:\w+ )?share|\beps\b|margin", re.I)


class Row(NamedTuple):
    item: str
    amount: float
    details: str


def read_paper(method: str, reply: str, reported: Reported) -> Findings:
    """Read core earnings and its items from the last `reply` of a thread.

    What its table does not explain becomes one more adjustment.
    """
    text = re.sub(r"[*_`]", "", without_reasoning(reply))
    rows = list(_table(text)) if method == "sequential" else []
    first = rows.pop(0).amount if rows and re.match(_INCOME, rows[0].item, re.I) else None
    income = _figure_after(text, _INCOME) if first is None else first
    in_table = [row.amount for row in rows if re.search(_CORE, row.item, re.I)]
    core = _figure_after(text, _CORE)
    if core is None and not in_table:
        raise NoReply("the reply gives no figure after CORE EARNINGS")
    core = in_table[-1] if core is None else core
    findings = Findings(reported)
    if reported.net_income is None:
        if income is None:
            raise NoReply("neither XBRL nor the reply gives net income")
        findings.reported = reported._replace(net_income=income)
        findings.notes.append("net income is the model's own, unchecked, as XBRL does not give it")
    net_income = findings.reported.net_income or 0.0
    correction = _unit_correction(net_income, income)
    if correction != 1:
        findings.notes.append(
            f"the model's net income is off by a unit, so its figures are multiplied by {correction:g}"
        )
        # The last line may still have the right unit.
        core = min(core, core * correction, key=lambda each: abs(log10(abs(each / net_income) or 1)))
    if reported.is_implausible(core):
        raise NoReply(f"core earnings of ${core:,.0f} dwarf the company, so the reply's unit must be wrong")
    items = [row for row in rows if row.amount and not _TOTAL.match(row.item)]
    findings.adjustments = [
        Adjustment("other", row.item, round(row.amount * correction), row.details, untaxed=UNTAXED)
        for row in items
    ]
    if rest := round(core - net_income - sum(each.amount for each in findings.adjustments)):
        words = (
            "The model's adjustments, as one figure" if not items else "The model's total, less its own rows"
        )
        findings.adjustments.append(
            Adjustment("other", words, rest, "the model's last line", untaxed=UNTAXED)
        )
    return findings


def dollars(text: str, scale: float = MILLION) -> float | None:
    """The first amount in the text. A number in the tens of millions cannot itself count millions."""
    text = re.sub(r"(?<![\w)])(?:[-−–] +|negative |minus |(?:a )?(?:net )?loss of )(?=\$|\d)", "-", text)
    text = re.sub(r"(?i)\busd ?", "$", text)
    found = [each for each in figures(text) if each.is_money and len(each.digits) < 20]
    # A lone 2000 is an amount. Beside another number it is a year.
    figure = next((each for each in found if not each.is_year), found[0] if found else None)
    if figure is None:
        return None
    size = figure.times(figure.scale or (1 if figure.number >= MILLION else scale))
    return -size if figure.is_negative or re.search(r"\(loss\)", text) else size


def _figure_after(text: str, marker: str) -> float | None:
    """The figure on the last line that starts with the marker. After a sum, that is its result."""
    lines = re.findall(rf"^\W*(?:final |estimated )*({marker}[^:=\n]{{0,60}})[:=]\s*(.*)", text, re.I | re.M)
    lines = [(label, answer) for label, answer in lines if not _NO_DOLLARS.search(label)]
    if not lines or re.match(r"\d+[.)] [A-Z]", lines[-1][1]):  # A heading may have a numbered list below it.
        return None
    label, answer = lines[-1][0], lines[-1][1].rpartition("=")[2].strip()
    starts_with_amount = re.match(
        r"(?:about|approx\w*\.?|negative|minus|usd?|a|net|loss|of|\W)*\d", answer, re.I
    )
    if not starts_with_amount or re.search(r"\d(?: [mb]illion)? (?:[-+–]|to|or) \$?\d|\d[-–]\$?\d", answer):
        return None  # words, a range or an unfinished sum
    amount = dollars(answer, declared_scale(label) or MILLION)
    return -abs(amount) if amount and re.fullmatch(r"(?i)net loss\W*", label) else amount


def _table(text: str) -> Iterator[Row]:
    """The rows of the last table with an item and an amount column."""
    lines = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in text.split("\n")]

    def column(cells: list[str], name: str) -> int | None:
        return next((n for n, cell in enumerate(cells) if cell.lower().startswith(name)), None)

    for start in reversed(range(len(lines))):
        item, amount = column(lines[start], "item"), column(lines[start], "amount")
        if item is not None and amount is not None:
            break
    else:
        return
    scale = declared_scale(lines[start][amount]) or MILLION
    for cells in takewhile(lambda cells: len(cells) > max(item, amount), lines[start + 1 :]):
        if (value := dollars(cells[amount], scale)) is not None and not _NO_DOLLARS.search(cells[item]):
            is_loss = re.fullmatch(r"(?i)net loss", cells[item])
            yield Row(
                cells[item], -abs(value) if is_loss else value, "; ".join(filter(None, cells[amount + 1 :]))
            )


def _unit_correction(net_income: float, claimed: float | None) -> float:
    """The power of a thousand by which the model's net income misses the real one."""
    near = (
        each
        for each in (1e-3, 1e3, 1e-6)
        if claimed and abs(claimed * each - net_income) < 0.1 * abs(net_income)
    )
    return next(near, 1)
