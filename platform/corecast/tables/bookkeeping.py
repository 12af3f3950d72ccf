"""What went wrong, and what is done."""

from corecast.schema import Table
from corecast.tables.columns import FILING, METHOD, text

SUBJECT = {"asset": text("The asset that did the work")} | FILING | METHOD | {"model": text("The model")}
PROBLEMS = Table(
    "problems",
    "Everything skipped, refused or repaired. A column is null where it does not apply.",
    SUBJECT | {"reason": text("What happened")},
    key=(),
    unit=(),
)
LEDGER = Table(
    "ledger",
    "One row a finished unit of work. A unit is redone when its fingerprint changes.",
    SUBJECT | {"fingerprint": text("A digest of the unit's inputs and of the code")},
    key=(),
    unit=(),
)
