"""What an asset's function is given besides its input tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import dagster as dg
import polars as pl

from corecast.base.fingerprints import fingerprint
from corecast.base.progress import track
from corecast.base.workers import Workers, in_threads
from corecast.home.state import choices
from corecast.learning.walk_forward import Explain, WalkForward
from corecast.settings import Settings
from corecast.slices import Slice, digest
from corecast.store.by_company import COMPANIES_PER_BATCH, stale_company_years, update_of
from corecast.store.codes import Code
from corecast.store.ledger import Ledger
from corecast.store.problems import gather, problem
from corecast.store.schema import Table
from corecast.store.tables import LEDGER, PROBLEMS
from corecast.store.update import Update
from corecast_resources.partitions import BACKFILL_TAG, FISCAL_YEARS, year_range


@dataclass(frozen=True)
class Step:
    context: dg.AssetExecutionContext
    tables: Sequence[Table]  # those that it writes
    years: range  # the fiscal years to do; empty for tables with no partitions
    metadata: dict[Table, dict[str, Any]] = field(default_factory=dict)  # more for the UI to show

    @property
    def settings(self) -> Settings:
        settings: Settings = self.context.resources.settings
        return settings

    @property
    def workers(self) -> Workers:
        workers: Workers = self.context.resources.workers
        return workers

    @property
    def is_backfill(self) -> bool:
        return BACKFILL_TAG in self.context.run.tags

    @property
    def run_assets(self) -> set[dg.AssetKey]:
        """Every asset that its run has selected."""
        return set(self.context.job_def.asset_layer.executable_asset_keys)

    def only_answers(self, companies: pl.DataFrame) -> bool:
        """Whether the home rests on the fit that ships. It then has no use for benchmarks or a pool."""
        return self.settings.panel == "shipped" and not companies["panel_from"].count()

    def reading(self) -> AbstractContextManager[object]:
        """Open the warehouse once for all the reads of a block."""
        block: AbstractContextManager[object] = self.context.resources.tables.load_together().reading()
        return block

    def ledger(self, table: Table | None = None) -> Ledger:
        """The entries of one of its tables, by default the first."""
        ledger: Ledger = self.context.resources.tables.load_ledger(table or self.tables[0], self.tables)
        return ledger

    def own(self, table: Table) -> Slice:
        """A table that it writes, in all years and as it stands whenever it is read."""
        rows: Slice = self.context.resources.tables.load_own(table)
        return rows

    def stored(self) -> pl.DataFrame:
        """The rows that earlier runs left in its first table."""
        return self.own(self.tables[0]).read()

    def stored_problems(self) -> pl.DataFrame:
        """The problems that earlier runs left for its first table."""
        return self.own(PROBLEMS).where("asset", [self.tables[0].name]).read()

    def empty(self, code: Code, reason: str) -> list[Update]:
        """Empty its tables, or these years of them, and say why."""
        years = pl.DataFrame({"fiscal_year": self.years}).with_columns(fingerprint=pl.lit(None, pl.String))
        return [
            Update(self.tables[0], years if self.years else pl.DataFrame(), problems=problem(code, reason))
        ]

    def unless_done(
        self, work: Callable[[], Iterable[Update] | None], inputs: Iterable[Slice]
    ) -> Iterator[Update]:
        """The work's updates, unless its inputs, the settings and its own tables are as it last saw them."""
        if self.settings.plugin:  # It may read files that we do not know of.
            yield from work() or ()
            return
        name, ledger = self.tables[0].name, self.context.resources.build.ledger
        names = [table.name for table in self.tables]
        own = [
            *map(self.own, self.tables),
            *(self.own(each).where("asset", names) for each in (PROBLEMS, LEDGER)),
        ]

        with self.reading():
            given = fingerprint(choices(self.settings), self.years, digest(inputs))
            is_stale = ledger.is_stale(fingerprint(given, digest(own)), name)
        if is_stale:
            yield from work() or ()
            ledger.record(**{name: fingerprint(given, digest(own))})

    def by_company(
        self,
        compute: Callable[..., Any],
        *inputs: Slice,
        writes: Sequence[Table] = (),
        history: bool = False,
        batch: int = COMPANIES_PER_BATCH,
        **labels: str,
    ) -> Iterable[Update]:
        """Redo the company-years whose inputs or code have changed, in batches of companies.

        `compute` takes some companies' rows of each input. It gives a frame for each table that it `writes`,
        by default the step's, and then perhaps one of problems.
        """
        tables = writes or self.tables
        years = self.years or year_range(FISCAL_YEARS.get_partition_keys())
        with self.reading():
            digests, ledger = [rows.digests() for rows in inputs], self.ledger(tables[0])
            batches = stale_company_years(ledger, years, compute, digests, history, batch, **labels)

        def read(units: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
            with self.reading():
                return units, [rows.where("cik", units["cik"].unique().to_list()).read() for rows in inputs]

        def update(given: tuple[pl.DataFrame, list[pl.DataFrame]]) -> Update:
            units, rows = given
            result = compute(*rows)
            frames = result if isinstance(result, tuple) else (result,)
            return update_of(units, dict(zip(tables, frames, strict=False)), gather(*frames[len(tables) :]))

        yield from track(in_threads(update, map(read, batches)), tables[0].name, len(batches))

    def walk_forward(self, explain: Explain | None = None, *problems: pl.DataFrame) -> WalkForward:
        """The walk-forward that writes its tables, given the problems of its inputs."""
        return WalkForward(self.ledger(), self.workers, self.settings.home, explain, gather(*problems))
