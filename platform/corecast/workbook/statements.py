"""The statements, with each total as a formula of the lines above it.

The standard lines are not all that a filing prints. What they leave of a total is a line of its own.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corecast.report.wording import Row
from corecast.workbook.sheets import AMOUNT, CENTS, Cell, Line, in_millions, known, ratio, section
from corecast.xbrl.lines import BALANCE_SHEET, CASH_FLOW, INCOME, LINES


class Total(NamedTuple):
    """A line that is the total before it, and these parts. One that starts with `-` is taken away."""

    name: str
    parts: str
    rest: str  # the label of what the parts leave, signed likewise


BELOW_TAX = Total("net_income", "-income_tax discontinued_income -minority_income", "Other items after tax")
EARNINGS = (
    Total("gross_profit", "revenue -cost_of_revenue", "-Other costs of revenue"),
    Total("operating_income", "-research -selling_and_admin", "-Other operating costs, net"),
    Total("pretax_income", "", "Other income and costs, net"),
    BELOW_TAX,
)
# With no operating income, what is left before tax holds operating costs too.
ALL_OTHER = "-All other costs, less other income"
NO_OPERATING = (*EARNINGS[:2], Total("pretax_income", "", ALL_OTHER), BELOW_TAX)
INSURER = (Total("pretax_income", "revenue -claims_incurred -selling_and_admin", ALL_OTHER), BELOW_TAX)
BANK = (
    Total("revenue", "net_interest_income noninterest_income", "Other revenue"),
    Total("pretax_income", "-loan_loss_provision -noninterest_expense", "Other income and costs, net"),
    BELOW_TAX,
)
ASSETS = (
    Total("current_assets", "cash short_term_investments receivables inventory", "Other current assets"),
    Total("total_assets", "loans property goodwill intangibles", "Other assets"),
)
LIABILITIES = (
    Total("current_liabilities", "payables deferred_revenue short_term_debt", "Other current liabilities"),
    Total("total_liabilities", "deposits long_term_debt", "Other liabilities"),
)
FREE_CASH = (Total("free_cash_flow", "operating_cash_flow -capital_expenditure", "Other cash flows"),)
EQUITY = ("temporary_equity", "minority_interest", "equity")
PER_SHARE = ("eps_basic", "eps_diluted", "dividends_per_share", "basic_shares", "diluted_shares")
LABELS = {  # where the start of a line's description will not do
    "revenue": "Revenue",
    "revenue_prior": "Revenue a year before, as the same filing gives it",
    "gross_profit": "Gross profit",
    "pretax_income": "Income before tax",
    "net_income": "Net income",
    "eps_basic": "Basic EPS",
    "eps_diluted": "Diluted EPS",
    "basic_shares": "Basic shares, weighted",
    "diluted_shares": "Diluted shares, weighted",
    "free_cash_flow": "Free cash flow",
    "total_debt": "Total debt",
    "temporary_equity": "Redeemable shares and interests",
    "ffo": "Funds from operations",
}
UNSHOWN = ("parent_income",)  # a check on another line
ROUNDING = 1e-7  # millions


def income_statement(periods: Sequence[Row]) -> list[Line]:
    latest = next((each for each in reversed(periods) if each["revenue"]), periods[-1])
    return section("Income statement", list(_adding_up(periods, _layout(latest))))


def _layout(period: Row) -> Sequence[Total]:
    if period["net_interest_income"] and period["noninterest_expense"]:
        return BANK
    if period["operating_income"] is not None:
        return EARNINGS
    return INSURER if period["claims_incurred"] and period["gross_profit"] is None else NO_OPERATING


def margins(periods: Sequence[Row], core: Line) -> list[Line]:
    revenue, before = stated(periods, "revenue"), stated(periods, "revenue_prior")
    tops = {"Gross": "gross_profit", "Operating": "operating_income", "Net": "net_income"}
    lines = [
        before,
        ratio("Revenue growth", revenue, before, less=1),
        *(ratio(f"{kind} margin", stated(periods, name), revenue) for kind, name in tops.items()),
        ratio("Core margin", core, revenue),
        ratio("Tax rate", stated(periods, "income_tax"), stated(periods, "pretax_income")),
    ]
    return section("Growth and margins", lines)


def balance_sheet(periods: Sequence[Row]) -> list[Line]:
    equity = (stated(periods, name) for name in EQUITY)
    return section(
        "Balance sheet", [*_adding_up(periods, ASSETS), *_adding_up(periods, LIABILITIES), *equity]
    )


def cash_flow(periods: Sequence[Row]) -> list[Line]:
    lines = list(_adding_up(periods, FREE_CASH))
    conversion = ratio("Cash from operations over net income", lines[0], stated(periods, "net_income"))
    return section("Cash flow", [*lines, *_others(periods, CASH_FLOW, lines), conversion])


def other_lines(periods: Sequence[Row], shown: Sequence[Line]) -> list[Line]:
    return section("Further lines", _others(periods, INCOME | BALANCE_SHEET, shown))


def stated(periods: Sequence[Row], name: str) -> Line:
    """A standard line as it was filed. Each figure links to its filing, and names its tags."""
    line = LINES[name.removesuffix("_prior")]
    is_per_share = "/" in line.unit
    cells = (
        Cell(value if is_per_share else in_millions(value), url=each["url"], tip=_source(each, name))
        if (value := each[name]) is not None
        else Cell()
        for each in periods
    )
    label = LABELS.get(name, line.description.partition(";")[0])
    return Line(label, list(cells), name, CENTS if is_per_share else AMOUNT)


def _source(period: Row, name: str) -> str:
    is_derived = name in (period["derived"] or "").split(", ")
    completed = f", completed from {period['earlier_accession']}" * is_derived
    return ": ".join(
        filter(None, [f"Filing {period['accession']}{completed}", period.get(f"{name}_concept")])
    )


def _others(periods: Sequence[Row], names: Iterable[str], shown: Sequence[Line]) -> list[Line]:
    taken = {*UNSHOWN, *(line.name for line in shown)}
    return [stated(periods, name) for name in names if name not in taken]


def _adding_up(periods: Sequence[Row], totals: Sequence[Total]) -> Iterator[Line]:
    """Each total under its parts. Where one is unknown, its parts go towards the next."""
    terms: list[list[tuple[int, Line]]] = [[] for _ in periods]
    for total in totals:
        parts = [(_sign(part), stated(periods, part.lstrip("-"))) for part in total.parts.split()]
        parts = [(sign, line) for sign, line in parts if known([line])]
        line, rests, sums = stated(periods, total.name), list[Cell](), list[Cell]()
        rest = Line(total.rest.lstrip("-"), rests, f"rest_of_{total.name}")
        for n, cell in enumerate(line.cells):
            terms[n] += parts
            values = [sign * v for sign, each in terms[n] if isinstance(v := each.cells[n].value, float)]
            if isinstance(cell.value, float) and values:
                left = _sign(total.rest) * (cell.value - sum(values))
                has_rest = abs(left) > ROUNDING
                tip = f"What the other lines leave of {line.label.lower()}"
                rests.append(cell._replace(value=round(left, 8), tip=tip) if has_rest else Cell())
                added = [*terms[n], *[(_sign(total.rest), rest)] * has_rest]
                formula = "".join(f"{'+' if sign > 0 else '-'}{{{each.name}}}" for sign, each in added)
                sums.append(cell._replace(formula=formula.removeprefix("+")))
            else:
                rests.append(Cell())
                sums.append(cell)
            terms[n] = terms[n] if cell.value is None else [(1, line)]
        yield from (*(line for _, line in parts), rest, line._replace(cells=sums, is_total=True))


def _sign(term: str) -> int:
    return -1 if term.startswith("-") else 1
