"""Choose the passages of a 10-K that can hold a non-recurring item, within a budget of tokens."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

import polars as pl

from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.grounded import cues
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.layout import Layout, sentences
from corecast.core_earnings.printed.rows import AMOUNT_CELL, column_years, declared_scale, ends_table, is_row
from corecast.filings.landmarks import Kind, find_landmarks
from corecast.filings.lines import is_prose, is_title
from corecast.filings.reader import Filing
from corecast.llm.tokens import count_tokens

ITEMS = ("3", "7", "7A", "8")
MOST_FACTS = 30
LONGEST_STATEMENT, LONGEST_RECONCILIATION = 80, 30  # lines
NEIGHBOURS = 5  # rows
ESSENTIAL = 100.0  # the score of what always goes first

Piece = tuple[int, int, str]  # a row or a sentence: its line, its offset there, and its text


class Passage(NamedTuple):
    """A row or sentence that may be sent, with its priority and the amounts in it."""

    score: float
    piece: Piece
    amounts: frozenset[str] = frozenset()


def select_evidence(filing: Filing, budget: int) -> str:
    """The statements, the tax reconciliation and the likeliest rows and sentences, in the filing's order."""
    layout = Layout(_relevant_text(filing), filing.identity.period_end)
    facts = _candidate_facts(filing)
    facts = facts if count_tokens(facts) < budget / 10 else ""
    left, chosen, seen = budget - count_tokens(facts), set[Piece](), Counter[str]()
    chosen_texts: set[str] = set()
    passages = sorted([*_essentials(layout), *_scored(layout)], key=lambda passage: -passage.score)
    # An amount that two passages already explain waits until every other has had its turn.
    for repeats in (False, True):
        for score, piece, amounts in passages:
            is_repeat = bool(amounts) and all(seen[amount] >= 2 for amount in amounts)
            if score < ESSENTIAL and (piece[2] in chosen_texts or (is_repeat and not repeats)):
                continue
            new = {piece, *_context(layout, piece)} - chosen
            if (cost := sum(count_tokens(text) + 2 for _, _, text in new)) <= left:
                left -= cost
                chosen |= new
                chosen_texts.add(piece[2])
                seen.update(amounts)
    return "\n".join([*_in_order(chosen), *([facts] if facts else [])])


def tagged_this_year(filing: Filing) -> pl.DataFrame:
    """The filing's own dollar facts for the year that it reports on."""
    return filing.facts.filter(
        pl.col("unit") == "USD",
        pl.col("value") != 0,
        days("period_end", pl.lit(filing.identity.period_end or date.min)).abs() <= 7,
        days("period_start", "period_end").is_between(*YEAR_DAYS),
    )


def _relevant_text(filing: Filing) -> str:
    """The Items that discuss results, or all the text where the reader could not find them."""
    text = "\n".join(filing.sections[item] for item in ITEMS if item in filing.sections)
    return text if {"7", "8"} <= set(filing.sections) and len(text) > len(filing.text) / 5 else filing.text


def _candidate_facts(filing: Filing) -> str:
    """The year's largest tagged facts whose names suggest an item, as text for the prompt."""
    name = pl.col("concept").str.split(":").list.last()  # A filer's own prefix would give its name away.
    found = (
        tagged_this_year(filing)
        .filter(
            pl.col("dimensions").is_null(), name.str.contains(cues.TAGS), ~name.str.contains(cues.NOT_TAGS)
        )
        .select(name, "value")
        .sort(-pl.col("value").abs(), "concept")
        .unique("value", keep="first", maintain_order=True)
        .head(MOST_FACTS)
    )
    lines = [f"{concept[:90]}: {value:,.0f}" for concept, value in found.rows()]
    return "\n".join(["\nTagged XBRL facts of this year, in dollars:", *lines]) if lines else ""


def _essentials(layout: Layout) -> Iterator[Passage]:
    """The passages sent first: the income statement, operating cash flows, tax reconciliation and status."""
    lines = layout.lines

    def whole(indexes: range, score: float) -> Iterator[Passage]:
        return (Passage(score, (index, 0, lines[index])) for index in _table(lines, indexes))

    marks = find_landmarks(lines, [])
    spans = [
        (mark.kind, range(mark.line, min(following.line, mark.line + LONGEST_STATEMENT)))
        for mark, following in pairwise(marks)
    ]
    # MD&A may repeat a statement in brief. The real ones stand just before the notes.
    notes = next((mark.line for mark in marks if mark.kind is Kind.NOTES), len(lines))
    spans.sort(key=lambda span: abs(span[1].start - notes))
    incomes = [span for kind, span in spans if kind is Kind.STATEMENT and _is_income(lines, span)]
    # A note may open with a statement's name too, but has no row for net income.
    incomes.sort(key=lambda span: [not _has(cue, lines, span) for cue in (cues.NET_INCOME, cues.PER_SHARE)])
    for span in (incomes or _untitled_income(lines))[:1]:
        yield from whole(span, ESSENTIAL + 3)
    cash_flows = [span for kind, span in spans if kind is Kind.CASH_FLOWS] or [
        range(start, min(start + LONGEST_STATEMENT, len(lines)))
        for start, line in enumerate(lines)
        if cues.OPERATING_HEADING.fullmatch(line) and any(map(is_row, lines[start + 1 : start + 3]))
    ]
    for span in cash_flows[:2]:
        end = next((index for index in span if cues.INVESTING.search(lines[index])), span.stop)
        if any(map(cues.OPERATING.search, lines[span.start : end])):
            yield from whole(range(span.start, end), ESSENTIAL + 2)
    statutory = [
        index
        for index, line in enumerate(lines)
        if is_row(line) and cues.STATUTORY.search(_unwrapped(lines, index))
    ]
    for start in [index for index in statutory if index - 1 not in statutory][-2:]:
        rows = range(start, min(start + LONGEST_RECONCILIATION, len(lines)))
        end = next((index for index in rows[2:] if cues.TAX_TOTAL.match(lines[index])), rows[-1])
        yield from whole(range(start, end + 1), ESSENTIAL + 1)
    for cue in cues.TAX_STATUS:
        pieces = (
            (index, start, sentence)
            for index, line in enumerate(lines)
            if cue.search(line)
            for start, sentence in sentences(line)
            if cue.search(sentence)
        )
        yield from (Passage(ESSENTIAL, piece) for piece in list(pieces)[-2:])


def _table(lines: list[str], span: range) -> Iterator[int]:
    """The lines of a span up to the prose that follows its table."""
    return takewhile(lambda index: not ends_table(lines[index]) or index < span.start + 3, span)


def _has(cue: re.Pattern[str], lines: list[str], span: range) -> bool:
    return any(cue.search(lines[index]) for index in _table(lines, span))


def _unwrapped(lines: list[str], index: int) -> str:
    """A row, with the start of its label if that is on the line above."""
    wraps = index and lines[index][0].islower() and not is_row(lines[index - 1])
    return f"{lines[index - 1][-80:]} {lines[index]}" if wraps else lines[index]


def _is_income(lines: list[str], span: range) -> bool:
    text = "\n".join(lines[span.start : span.stop])
    title = lines[span.start]
    return bool(
        cues.INCOME_TITLE.search(title) and cues.INCOME_LINES.search(text)
    ) and not cues.EQUITY.search(title)


def _untitled_income(lines: list[str]) -> list[range]:
    """The tables that run from revenue or expenses to net income, and on to a per-share figure.

    The widest come first, as MD&A may repeat two of the statement's three years.
    """
    found = []
    for start, line in enumerate(lines):
        if 1 <= line.count("|") <= 3 and cues.INCOME_LINES.search(line):  # More columns are quarters.
            table = "\n".join(
                takewhile(lambda each: not is_prose(each), lines[start : start + LONGEST_STATEMENT])
            )
            if cues.NET_INCOME.search(table) and cues.PER_SHARE.search(table):
                found.append(range(start, min(start + LONGEST_STATEMENT, len(lines))))
    return sorted(found, key=lambda span: -lines[span.start].count("|"))


def _scored(layout: Layout) -> Iterator[Passage]:
    """Each row and sentence that has an amount of this year, with its score."""
    heading = ""
    names_item = [is_row(line) and bool(cues.ITEM.search(line)) for line in layout.lines]
    for index, line in enumerate(layout.lines):
        among_items = sum(names_item[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1]) >= 2
        if not is_row(line) and (is_title(line) or line.endswith(":")):
            heading = line[-200:]
        for start, text in [(0, line)] if is_row(line) else sentences(line):
            found = [each._replace(start=start + each.start) for each in figures(text)]
            found = [each for each in found if _is_amount(each, line)]
            score = found and cues.score(text, heading, is_row(line), among_items)
            if score and (now := [each for each in found if not layout.other_period(index, each)]):
                length = max(1.0, count_tokens(text) / 50) ** 0.5
                yield Passage(score / length, (index, start, text), frozenset(each.digits for each in now))


def _is_amount(figure: Figure, line: str) -> bool:
    in_cell = is_row(line) and figure.start > line.index("|")
    return figure.is_money and not figure.is_year and bool(figure.has_dollar_sign or figure.scale or in_cell)


def _context(layout: Layout, piece: Piece) -> Iterator[Piece]:
    """What a reader needs beside a piece: a row's headings and unit, or a sentence's antecedent."""
    index, start, text = piece
    lines = layout.lines
    if not is_row(text):
        if start and re.match(r"(?:These|This|Such|Of th\w+)\b", text):
            yield [(index, *each) for each in sentences(lines[index]) if each[0] < start][-1]
        titles = (each for each in range(index - 1, max(index - 6, -1), -1) if is_title(lines[each]))
        yield from [(each, 0, lines[each]) for each in titles][:1]
        return
    for fits in (column_years, declared_scale, _names_columns, lambda line: not is_row(line)):
        if (each := next((each for each in layout.above(index) if fits(lines[each])), None)) is not None:
            parts = list(sentences(lines[each])) if is_prose(lines[each]) else [(0, lines[each])]
            yield (each, *parts[-1])


def _names_columns(line: str) -> bool:
    return is_row(line) and not AMOUNT_CELL.search(line)


def _in_order(chosen: set[Piece]) -> Iterator[str]:
    """The chosen text in the filing's order: a line for each run of sentences, and a blank one at a gap."""
    last = None
    for index, pieces in groupby(sorted(chosen), key=lambda piece: piece[0]):
        line, end = "" if last in (None, index - 1) else "\n", 0
        for _, start, text in pieces:
            if start >= end:
                line += ("" if not end else " " if start == end + 1 else "\n\n") + text
                end = start + len(text)
        yield line
        last = index
