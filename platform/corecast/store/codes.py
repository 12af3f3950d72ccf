"""The registry of problems: every `code`, with its `severity` and what it means."""

from enum import StrEnum
from typing import Self


class Severity(StrEnum):
    ERROR = "error"  # Something that was asked for failed, and the user can mend it.
    WARNING = "warning"  # A figure is missing or in doubt.
    INFO = "info"  # A record of what was routinely skipped or repaired.


ERROR, WARNING, INFO = Severity


class Code(StrEnum):
    """Code finds a problem by this, and never by the words of its `reason`."""

    severity: Severity
    meaning: str

    def __new__(cls, value: str, severity: Severity, meaning: str) -> Self:
        code = str.__new__(cls, value)
        code._value_, code.severity, code.meaning = value, severity, meaning
        return code

    # Sources
    LISTING_FAILED = "listing_failed", ERROR, "the company's filings could not be listed"
    DOWNLOAD_FAILED = "download_failed", ERROR, "a file could not be downloaded"
    NO_10K = "no_10k", WARNING, "the company has filed no 10-K"
    NO_FACTS = "no_facts", WARNING, "the company has no companyfacts file"
    UNREADABLE_FACTS = "unreadable_facts", ERROR, "the companyfacts file cannot be read"
    MISSING_FILE = "missing_file", WARNING, "a file is gone, so any rows that it gave are kept as they were"
    STRAY_FILE = "stray_file", WARNING, "a file among the facts names no CIK, or repeats one"
    NO_DOCUMENTS = "no_documents", WARNING, "no document of a named company is at hand"
    UNLISTED_FILE = "unlisted_file", ERROR, "the manifest names a file that is not there"
    UNREADABLE_DOCUMENT = (
        "unreadable_document",
        ERROR,
        "a document cannot be read, or does not say whose it is",
    )
    REPEATED_DOCUMENT = "repeated_document", INFO, "two files hold one filing"
    UNDATED_DOCUMENT = "undated_document", WARNING, "its filing date is unknown; give it in manifest.csv"
    NO_PREDECESSOR = "no_predecessor", WARNING, "the company succeeded another, whose history is not joined"
    SUPERSEDED_FILER = (
        "superseded_filer",
        INFO,
        "a predecessor's report after it was succeeded, or a shell's before",
    )

    # Documents and facts
    OTHER_REGISTRANT = "other_registrant", WARNING, "a combined filing's figures are another registrant's"
    MISSING_ITEM = "missing_item", INFO, "an Item was not found in the document"
    DOCUMENT_FLAW = "document_flaw", INFO, "a part of the document is malformed, and was passed over"
    AUDIT_FINDING = "audit_finding", WARNING, "Arelle reads the document differently, or finds it invalid"
    CONFLICTING_FACTS = "conflicting_facts", INFO, "a fact has two values, so both are left out"
    BEFORE_XBRL = "before_xbrl", INFO, "the filing's period is before XBRL began"

    # Standard lines
    NO_ANNUAL_FIGURES = "no_annual_figures", WARNING, "the 10-K has no standard figures for a full year"
    REPEATED_YEAR = "repeated_year", INFO, "another filing already reports the fiscal year"
    FROM_AMENDMENT = (
        "from_amendment",
        WARNING,
        "the figures come from an amendment, as the original 10-K has none",
    )
    MISSING_LINE = "missing_line", WARNING, "no standard tag gives a line that forecasts need"
    REPAIRED_FIGURE = "repaired_figure", INFO, "a mis-tagged figure was corrected from the filing's others"
    IMPOSSIBLE_FIGURE = "impossible_figure", INFO, "a figure that cannot be true is left out"
    UNSPLIT_EQUITY = "unsplit_equity", INFO, "no tag parts the parent's equity from the minority's"
    NO_QUARTERLY_FIGURES = "no_quarterly_figures", WARNING, "the 10-Q has no standard figures"
    REPEATED_PERIOD = "repeated_period", INFO, "another filing already reports the quarter"
    NO_EARLIER_REPORT = "no_earlier_report", INFO, "a quarter or trailing year needs a report that is missing"
    RECAST = "recast", INFO, "two reports are on different bases, so no figure is derived from them"
    NOT_COMPARABLE = "not_comparable", INFO, "a line is not tagged alike in the reports that it needs"
    LOOSE_SHARE_COUNT = "loose_share_count", INFO, "income over shares misses reported EPS by over 5%"
    NO_SHARE_COUNT = "no_share_count", WARNING, "no share count ties to reported EPS"

    # Core earnings
    NO_ITEMS_READ = "no_items_read", WARNING, "the `filing` method cannot read the document's statements"
    UNUSED_OVERRIDE = "unused_override", ERROR, "an override fits no item or report, or cannot be true"

    # Language models
    NO_REPLY = "no_reply", ERROR, "the model was not asked, or gave no reply"
    UNUSABLE_REPLY = "unusable_reply", ERROR, "the model's reply gives no figure"
    LOST_READING = "lost_reading", ERROR, "a saved reading, its reply or its document is damaged or gone"
    PARTIAL_FILING = "partial_filing", WARNING, "the model saw only a part of the filing"
    READING_NOTE = "reading_note", INFO, "a claim of the model's was refused, corrected or left unchecked"

    # Forecasts
    CANNOT_FORECAST = (
        "cannot_forecast",
        WARNING,
        "it needs net income, positive total assets and a filing date",
    )
    TOO_LITTLE_HISTORY = "too_little_history", INFO, "too few companies to train on"
    NO_PANEL = "no_panel", INFO, "the home has no panel to learn from"
    ESTIMATOR_FAILED = "estimator_failed", ERROR, "a plugin's estimator could not be fitted"
    UNKNOWN_INPUT = "unknown_input", INFO, "an input of the model is unknown"
    NO_PER_SHARE_FORECAST = "no_per_share_forecast", WARNING, "reported EPS or the share count is unknown"
    IMPLAUSIBLE_FORECAST = "implausible_forecast", INFO, "a forecast that dwarfs the company is not pooled"
    NO_TRACK_RECORD = "no_track_record", INFO, "too few companies for the pool to learn from"
    NO_ERROR_SCALE = "no_error_scale", INFO, "the share count is unknown"

    # Analysts
    UNUSED_ESTIMATES = "unused_estimates", WARNING, "rows of the analysts' file cannot be used"
    OTHER_SHARE_BASIS = "other_share_basis", WARNING, "analysts' figures seem to be on another share basis"
    ADJUSTED_ESTIMATES = "adjusted_estimates", INFO, "analysts' EPS is not GAAP, so only its growth is used"

    # Prices
    NO_PRICES = "no_prices", INFO, "the home has no prices"
    PRICE_COVERAGE = "price_coverage", INFO, "how many companies and securities were matched"
    UNPRICED_COMPANY = "unpriced_company", WARNING, "no prices match the company"
    REUSED_TICKER = "reused_ticker", WARNING, "a ticker or id may stand for two companies"
    BAD_PRICE = "bad_price", INFO, "a price is impossible, or is undone by the next"
    PRICE_GAP = "price_gap", INFO, "a series of prices has a gap"
    PRICE_JUMP = "price_jump", INFO, "a price jumps: a split is taken out of the return, and any other stays"
    UNUSED_LINKS = "unused_links", WARNING, "rows of the links have no CIK"
    LONE_CLOSE = "lone_close", WARNING, "the prices do not show whether they allow for dividends"
    NO_MARKET_VALUE = "no_market_value", WARNING, "a market value is withheld"

    # Scores
    NOTHING_TO_SCORE = "nothing_to_score", INFO, "no forecast has an outcome yet"
    UNSCORED = "unscored", INFO, "labels or price targets have nothing to be compared with"
