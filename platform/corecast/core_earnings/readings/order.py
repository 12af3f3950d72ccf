"""What one run asks a model to read. Only `--llm`, the launchpad and `scheduled_llm` give an order."""

import logging
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10Q, is_10k, is_10q, is_amendment, is_original_10k
from corecast.core_earnings.documents import one_a_period
from corecast.core_earnings.settings import CoreEarningsSettings
from corecast.sources.tables import is_co_registrant

METHODS = ("grounded", "sequential", "lazy")
QUARTERLY_METHOD = "grounded"  # The others' prompts ask about a year.
log = logging.getLogger("corecast")


@dataclass(frozen=True)
class Order:
    """Which filings a run has a model read, and how. With no methods, nothing is asked."""

    methods: list[str] = field(default_factory=list)
    companies: list[int] = field(default_factory=list)
    folder: str | None = None  # With no companies named, those whose documents are here.
    years: list[int] | None = None  # the first and the last; None is each company's latest 10-K
    quarters: bool = False  # Also the 10-Qs of those years, or else those since the latest 10-K.
    reread: bool = False  # Also those that an earlier release's request has had answered.
    max_cost: float | None = None  # None leaves it to the setting
    batch: bool = False
    export_requests: str | None = None
    import_replies: str | None = None
    scheduled: bool = False  # It draws on `monthly_cost`, and leaves what does not fit for a later run.

    def __post_init__(self) -> None:
        if unknown := [method for method in self.methods if method not in METHODS]:
            raise CorecastError(f"There is no method {unknown[0]!r}. Give any of {','.join(METHODS)}.")
        by_file = self.export_requests or self.import_replies
        if not self.methods and (self.batch or self.reread or by_file):
            raise CorecastError("--batch, --reread and the files of requests need --llm and its methods.")
        if self.quarters and QUARTERLY_METHOD not in self.methods:
            raise CorecastError(f"Only {QUARTERLY_METHOD} reads 10-Qs. Give --llm {QUARTERLY_METHOD} too.")
        if self.scheduled and self.batch:
            raise CorecastError("A scheduled order cannot use batches, which are paid for after it ends.")
        if self.batch and by_file:
            raise CorecastError("--batch sends the requests itself. Leave out either it or the files.")
        if self.import_replies and not Path(self.import_replies).is_file():
            raise CorecastError(f"There is no file {self.import_replies}. Check --import-replies.")
        if self.export_requests and not Path(self.export_requests).parent.is_dir():
            raise CorecastError(f"There is no folder for {self.export_requests}. Check --export-requests.")
        if self.export_requests and self.export_requests == self.import_replies:
            raise CorecastError("--export-requests would overwrite the replies. Give it another file.")

    def config(self) -> dict[str, Any]:
        """The order as the configuration of its Dagster resource."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def methods_for(self, form: str) -> list[str]:
        return [QUARTERLY_METHOD] if form in ANY_10Q else self.methods

    def documents(self, documents: pl.DataFrame, home: Path) -> pl.DataFrame:
        """The original reports to read, one a company and period. A missing file never lets an older one in.

        A combined filing is read only for its main registrant, as a model would mix up the others' figures.
        """
        documents = documents.filter(is_10k | (is_10q & self.quarters))
        ciks = set(self.companies)
        if self.folder and not ciks:
            files = documents.select("cik", "path").drop_nulls().rows()
            ciks = {cik for cik, path in files if (home / path).is_relative_to(self.folder)}
        year = pl.col("fiscal_year")
        last = year.filter(is_original_10k).max().over("cik")
        # A 10-Q has the fiscal year of the 10-K that will contain it.
        is_latest = pl.when(is_10q).then((year > last).fill_null(True)).otherwise(year == last)
        is_wanted = year.is_between(self.years[0], self.years[-1]) if self.years else is_latest
        chosen = one_a_period(documents.filter(pl.col("cik").is_in(ciks), ~is_amendment, is_wanted))
        for form, is_form in {"10-K": is_10k, **({"10-Q": is_10q} if self.quarters else {})}.items():
            if lacking := sorted(ciks - set(chosen.filter(is_form)["cik"])):
                log.warning(
                    "--llm has no original %s for CIK %s. Check --years, and --filings or CORECAST_CONTACT.",
                    form,
                    ", ".join(map(str, lacking[:20])),
                )
        for cik, main in (
            chosen.filter(is_co_registrant).select("cik", "main_cik").unique().sort("cik").rows()
        ):
            log.warning("--llm leaves out the reports that CIK %d files within those of CIK %d.", cik, main)
        return chosen.filter(~is_co_registrant)


def _methods(words: str | None) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\s,;+]+", (words or "").lower())))


def scheduled_order(settings: CoreEarningsSettings) -> Order | None:
    """The daily order that the `scheduled_llm` setting asks for, if any."""
    if not (methods := _methods(settings.scheduled_llm)):
        return None
    if not settings.monthly_cost:
        raise CorecastError("scheduled_llm needs a cap. Set monthly_cost to the dollars that it may spend.")
    return Order(methods, sorted(set(map(settings.current_cik, settings.named))), scheduled=True)


def order_from(
    settings: CoreEarningsSettings,
    llm: str | None,
    has_names: bool,
    filings: Path | None,
    years: str | None,
    quarters: bool,
    reread: bool,
    batch: bool,
    export_requests: Path | None,
    import_replies: Path | None,
) -> Order | None:
    """The order that a command line gives, or None without `--llm`.

    Only its own options count, as saved ones must not widen it. The caller adds the companies.
    """
    order = Order(
        methods=_methods(llm),
        folder=str(settings.filings) if filings else None,
        years=list(settings.years) if years and settings.years else None,
        quarters=quarters,
        reread=reread,
        max_cost=settings.max_cost,
        batch=batch,
        export_requests=str(export_requests.expanduser().resolve()) if export_requests else None,
        import_replies=str(import_replies.expanduser().resolve()) if import_replies else None,
    )
    if llm is None:
        return None
    if not order.methods:
        raise CorecastError(f"--llm needs a method. Give any of {','.join(METHODS)}.")
    if not (has_names or filings):
        raise CorecastError(
            "--llm reads only the companies on its command line. Name some, or give --filings."
        )
    return order
