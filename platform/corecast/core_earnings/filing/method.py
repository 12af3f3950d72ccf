"""The `filing` method: gather candidates from each part of a document, and count each event once."""

from corecast.core_earnings.categories import AFTER_TAX, CATEGORIES
from corecast.core_earnings.filing import face, own_tables
from corecast.core_earnings.filing.adjusted import company_adjusted
from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.doubts import Doubts
from corecast.core_earnings.filing.parts import Parts
from corecast.core_earnings.filing.prose import sentence_items
from corecast.core_earnings.filing.reconcile import reconcile
from corecast.core_earnings.filing.reported import from_face
from corecast.core_earnings.filing.statements import Document, document_of
from corecast.core_earnings.filing.tagged import tagged_items
from corecast.core_earnings.filing.tax_table import tax_reconciliation, unexplained
from corecast.core_earnings.findings import Adjustment, Findings, Rejection, Reported
from corecast.filings.reader import Filing

TRIFLING = 0.003  # of net income. Smaller amounts are taken only from tables.
NOTABLE = 0.02  # of net income. A smaller refusal is not worth an analyst's time.
NO_STATEMENT = "the document has no income statement that can be read, so its items are unknown"


def find_items(filing: Filing, reported: Reported) -> Findings:
    """The non-recurring items of a 10-K's year, or of a 10-Q's latest three months.

    Where the document has no income statement, there are no items, and `NO_STATEMENT` is among the notes.
    """
    document = document_of(filing)
    if not document.income:
        return Findings(reported, notes=[NO_STATEMENT])
    reported = from_face(document, reported)
    reconciliations = list(own_tables.reconciliations(document))
    candidates = [
        *face.income_statement(document),
        *own_tables.adjustments(reconciliations),
        *own_tables.breakdowns(document),
        *face.cash_flows(document),
        *tax_reconciliation(document, reported),
        *tagged_items(document),
        *sentence_items(document),
    ]
    least = TRIFLING * abs(reported.net_income or 0)
    candidates = [
        each for each in dict.fromkeys(candidates) if each.source < Source.TAG or each.size >= least
    ]
    doubts = Doubts(document, reported, candidates)
    reasons = {each: reason for each in candidates if (reason := doubts.about(each))}
    parts = Parts(document, candidates)
    while True:  # A tax item that falls may have stood in the way of another.
        kept, overlapping = reconcile([each for each in candidates if each not in reasons], parts)
        if not (offset := dict(unexplained(kept, candidates, reported))):
            break
        reasons |= offset
    kept = [_verbatim(each, document) for each in sorted(kept, key=lambda each: -each.size)]
    refused = [(_verbatim(each, document), reason) for each, reason in (*overlapping, *reasons.items())]
    return Findings(
        reported,
        [_adjustment(each) for each in kept],
        _rejections(refused, kept, reported),
        adjusted=company_adjusted(document, reconciliations, reported),
    )


def _verbatim(item: Candidate, document: Document) -> Candidate:
    """The item with a plain-text row as it is printed, without the bars that were put between its cells."""
    if not item.evidence.endswith(document.lines[item.line]):
        return item
    lines = document.as_printed[item.line - item.evidence.count("\n") : item.line + 1]
    return item._replace(evidence="\n".join(lines).strip())


def _adjustment(item: Candidate) -> Adjustment:
    category = item.kinds[0]
    return Adjustment(
        category,
        item.description,
        item.amount,
        item.evidence,
        stated_tax=item.stated_tax,
        untaxed=AFTER_TAX if item.is_after_tax and not CATEGORIES[category].untaxed else None,
        basis="inferred" if item.is_inferred else "disclosed",
    )


def _rejections(
    refused: list[tuple[Candidate, str]], kept: list[Candidate], reported: Reported
) -> list[Rejection]:
    """The refusals that an analyst would ask about: large amounts that the items do not show, each once."""
    shown, found = list(kept), []
    for each, reason in sorted(refused, key=lambda pair: pair[0].source):
        is_notable = each.size >= NOTABLE * abs(reported.net_income or 0) and (
            each.source < Source.TAG or not reason.startswith("it repeats")
        )
        if is_notable and not any(each.prints(other.size, other.step) for other in shown):
            shown.append(each)
            found.append(
                Rejection(each.kinds[0], each.description, f"{each.amount:,.0f}", each.evidence, reason)
            )
    return found
