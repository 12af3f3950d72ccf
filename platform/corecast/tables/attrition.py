"""From filing to sample."""

from corecast.schema import Table
from corecast.tables.columns import CIK, FISCAL_YEAR, integer, text

_SAMPLE = {"target": text("Whose sample: `eps_up`, `eps_up_vs_drift`, `net_income` or `eps`")}

EVAL_ATTRITION = Table(
    "eval_attrition",
    "Company-years from 10-K to the `corecast` model's test sample, step by step.",
    _SAMPLE
    | {
        "fiscal_year": integer("Null for all years together"),
        "step": integer("The steps apply in this order; 0 is the start"),
        "reason": text("Why company-years leave at this step"),
        "dropped": integer("Company-years that leave"),
        "remaining": integer("Company-years that remain"),
        "companies": integer("Companies that remain"),
    },
    key=("target", "fiscal_year", "step"),
    unit=(),
    optional_key=("fiscal_year",),
)
EVAL_SAMPLE = Table(
    "eval_sample",
    "One row a company-year and target: where it left the sample. Written with `eval_attrition`.",
    CIK
    | {"fiscal_year": FISCAL_YEAR["fiscal_year"]._replace(description="Null for a company with no 10-K read")}
    | _SAMPLE
    | {
        "step": integer("The step of `eval_attrition` at which it left; null if it is in the sample"),
        "reason": text("That step's reason"),
        "detail": text("What `problems` says about it"),
    },
    key=("cik", "fiscal_year", "target"),
    unit=(),
    optional_key=("fiscal_year",),
)
