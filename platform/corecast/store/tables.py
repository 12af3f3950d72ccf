"""What went wrong, and what is done."""

from corecast.store.columns import FILING_COLUMNS, METHOD, day, text
from corecast.store.schema import Table

SUBJECT = (
    {"asset": text("The asset that did the work")} | FILING_COLUMNS | METHOD | {"model": text("The model")}
)
PROBLEMS = Table(
    "problems",
    "Everything skipped, refused or repaired. A column is null where it does not apply.",
    SUBJECT
    | {
        "reason": text("What happened, in words that may change from one release to the next"),
        "code": text("The kind of problem, to filter by"),
        "severity": text("`error` needs your attention, `warning` explains a gap, and `info` is a record"),
        "target": text("What was being forecast"),
    },
    key=(),
    unit=(),
)
LEDGER = Table(
    "ledger",
    "One row a finished unit of work. A unit is redone when its fingerprint changes.",
    SUBJECT
    | {
        "fingerprint": text("A digest of the unit's inputs and of the code that it depends on"),
        "trained_through": day(
            "For a model, the latest day on which anything that it learned from became public"
        ),
    },
    key=(),
    unit=(),
)
