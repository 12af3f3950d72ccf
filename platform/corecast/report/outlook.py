"""A company's forecasts with their reasons, and how its earlier ones fared."""

from collections.abc import Iterator
from datetime import date
from itertools import takewhile

from corecast.core_earnings.methods import XBRL
from corecast.report.company import QUARTERS, Company
from corecast.report.model import Beside, Block, Chart, Grid, Line, Section, Text
from corecast.report.wording import (
    Row,
    Spell,
    between,
    cents,
    chance,
    day,
    in_millions,
    label,
    money,
    month,
    per_share,
    sentence,
    verdict,
)
from corecast.screen.tables import HORIZONS, TARGETS

NOT_RUN = "no run has made one. `corecast run` does"
UNITS = {"revenue": "Revenue, $m", "net_income": "Net income, $m", "eps": "EPS, $"}
YEAR_DAYS = 380  # A longer step between two points of the chart is a gap.
STREAK = 3


def forecast_section(company: Company, report: Row, with_history: bool = True) -> Section:
    """The forecasts made from a report. The history is a chart, and how earlier ones fared."""
    chart = list(_chart(company)) if with_history else []
    if not company.forecasts:
        return Section(
            "Forecast", [Text(f"There is none from {label(report)}: {why_none(company, report)}."), *chart]
        )
    table: list[Block] = [
        Grid(("", "Forecast", "80% range", "A year\nbefore", "Chance of\na rise"), list(_lines(company)))
    ]
    said = {
        kind: [n["sentence"] for n in company.notes if n["kind"] == kind]
        for kind in ("reason", "change", "training")
    }
    blocks: list[Block] = [Beside(table, chart)] if chart else table
    blocks += [Text(sentence(reason), "note") for reason in _problems(company, report)]
    blocks += _pool(company)
    for kind, heading in (("reason", "Why"), ("change", "Since the last forecast")):
        blocks += [Text(heading, "heading")] * bool(said[kind]) + [
            Text(words, "point") for words in said[kind]
        ]
    if with_history and (records := [_held(*each) for each in _records(company)]):
        blocks += [Text("How earlier forecasts fared", "heading"), *(Text(each, "point") for each in records)]
    about = (
        "The outcome should fall inside the 80% range four times in five. A rise is against a year before."
    )
    for each in company.forecasts:
        if (each["horizon"], each["target"]) == ("this_year", "net_income") and each["reported"]:
            about += f" This year's net income includes the {money(each['reported'])} already reported."
    if said["reason"] and report["method"] not in (None, XBRL):
        about += f" The model takes core earnings by the {XBRL} method."
    blocks.append(Text(" ".join([about, *said["training"]]), "note"))
    return Section(f"Forecast, made on {day(company.forecasts[0]['known_at'])} from {label(report)}", blocks)


def record_section(company: Company) -> Iterator[Section]:
    if sides := [list(_record(company, *each)) for each in _records(company)]:
        yield Section("Track record", [Beside(*sides)] if len(sides) == 2 else sides[0])


def _records(company: Company) -> list[tuple[list[Row], str]]:
    """The last forecasts of a quarter and of a year whose outcomes are known, each with its span."""
    target = "eps" if any(each["target"] == "eps" for each in company.outcomes[-27:]) else "net_income"
    years = {each["accession"] for each in company.spans("year")}
    outcomes = [each for each in company.outcomes if each["target"] == target]
    quarterly = [each for each in outcomes if each["horizon"] == "next_quarter"]
    yearly = [each for each in outcomes if each["horizon"] == "this_year" and each["accession"] in years]
    return [(rows[-QUARTERS:], span) for rows, span in ((quarterly, "quarter"), (yearly, "year")) if rows]


def _spell(target: str, rows: list[Row]) -> Spell:
    return cents if target == "eps" else in_millions(each["estimate"] for each in rows)


def _lines(company: Company) -> Iterator[Line]:
    ends: set[date] = set()
    dollars = _spell("net_income", [each for each in company.forecasts if each["target"] == "net_income"])
    for horizon, words in HORIZONS.items():
        rows = {each["target"]: each for each in company.forecasts if each["horizon"] == horizon}
        if not rows or (end := next(iter(rows.values()))["target_period_end"]) in ends:
            continue  # After a 10-K, the next 12 months are this year.
        ends |= {end} if horizon == "this_year" else set()
        yield Line([f"{words.capitalize()}, to {month(end)}"], True)
        for target in TARGETS:
            if row := rows.get(target):
                spell = cents if target == "eps" else dollars
                cells = (
                    spell(row["estimate"]),
                    between(row, spell),
                    spell(row["year_before"]),
                    chance(row["chance_up"]),
                )
                yield Line([f"  {UNITS[target]}", *cells])


def _pool(company: Company) -> Iterator[Text]:
    """The pool with analysts, while the year that it is about is still open."""
    ends = {month(each["target_period_end"]) for each in company.forecasts if each["horizon"] == "this_year"}
    pools = [each for each in company.pools if month(each["target_period_end"]) in ends]
    if pools and (report := company.reports.get(pools[-1]["accession"])):
        pool = pools[-1]

        def spell(eps: float | None) -> str:
            return per_share(eps and eps / report["split"])

        ranged = f", with an 80% range of {between(pool, spell)}" * (pool["lo80"] is not None)
        yield Text(
            f"Pooled with analysts' forecasts on {day(pool['known_at'])}, after the last 10-K, EPS for "
            f"the year to {month(pool['target_period_end'])} was {spell(pool['estimate'])}{ranged}."
        )


def _problems(company: Company, report: Row) -> Iterator[str]:
    for problem in company.problems:
        if (problem["asset"], problem["accession"]) == ("forecasts", report["accession"]):
            yield problem["reason"]


def why_none(company: Company, report: Row) -> str:
    if not report["known_at"]:
        return "the day on which it was filed is unknown, and a forecast needs that"
    reason = next(_problems(company, report), NOT_RUN)
    return reason.removeprefix("no forecast: ").rstrip(".")


def _held(outcomes: list[Row], span: str) -> str:
    verdicts, what = list(map(verdict, outcomes)), "EPS" if outcomes[0]["target"] == "eps" else "net income"
    words = f"Forecast a {span} ahead, {what} was inside the 80% range in {verdicts.count('inside')} of"
    words += f" the last {len(verdicts)} {span}{'s' * (len(verdicts) > 1)}."
    streak = len(list(takewhile(verdicts[-1].__eq__, reversed(verdicts))))
    is_streak = verdicts[-1] in ("above", "below") and streak >= STREAK
    return words + f" The last {streak} outcomes were all {verdicts[-1]} it." * is_streak


def _record(company: Company, outcomes: list[Row], span: str) -> Iterator[Block]:
    target = outcomes[0]["target"]
    spell, lines = _spell(target, outcomes), []
    names = {month(each["period_end"]): label(each) for each in company.spans(span)}
    for each in reversed(outcomes):
        end, fell = month(each["target_period_end"]), verdict(each)
        cells = spell(each["estimate"]), between(each, spell), spell(each["actual"]), fell
        lines.append(Line([names.get(end, end), *cells], fell in ("above", "below")))
    yield Text(f"{UNITS[target]}, forecast a {span} ahead", "heading")
    yield Grid(("", "Forecast", "80% range", "Actual", "Outcome"), lines)


def _chart(company: Company) -> Iterator[Chart]:
    """Trailing earnings over time, each 10-K's range for the next year, and the newest forecast."""

    def point(end: date, **dollars: float | None) -> Row:
        return {"end": end.toordinal() - date(1970, 1, 1).toordinal()} | {
            name: None if each is None else round(each / 1e6, 2) for name, each in dollars.items()
        }

    periods = [
        each for each in company.periods if each["span"] != "quarter" and each["net_income"] is not None
    ]
    if len(periods) < 2:
        return
    rows, run = [], 0
    for before, each in zip([periods[0], *periods], periods, strict=False):
        run += (each["period_end"] - before["period_end"]).days > YEAR_DAYS
        rows.append(
            point(each["period_end"], income=each["net_income"], core=each["core_earnings"]) | {"run": run}
        )
    years = {each["accession"] for each in company.spans("year")}
    past = [
        point(each["target_period_end"], low=each["lo80"], high=each["hi80"])
        for each in company.outcomes
        if (each["horizon"], each["target"]) == ("this_year", "net_income") and each["accession"] in years
    ]
    fan, last = [], periods[-1]
    for each in company.forecasts:
        if (each["horizon"], each["target"], each["accession"]) == (
            "next_12_months",
            "net_income",
            last["accession"],
        ):
            ends = {name: each[name] for name in ("estimate", "lo80", "hi80", "lo95", "hi95")}
            fan = [
                point(last["period_end"], **dict.fromkeys(ends, last["net_income"])),
                point(each["target_period_end"], **ends),
            ]
    about = "Earnings of the trailing twelve months."
    about += " The fan is the forecast, with its 80% and 95% ranges." * bool(fan)
    about += " Each pale bar is the 80% range forecast a year before." * bool(past)
    yield Chart("fan", about, {"rows": rows, "past": past, "fan": fan})
