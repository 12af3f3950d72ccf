"""Which companies a run covers, and where each one's facts are."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.periods import FIRST_YEAR
from corecast.base.simulated import SIMULATED_CIKS
from corecast.sources.archive import FactFile
from corecast.sources.catalog import Sources
from corecast.sources.companyfacts import entity_name
from corecast.sources.edgar import Listing, Profile
from corecast.sources.panel import choose_panel
from corecast.sources.succession import Predecessor, advice, lineages, shell_reports
from corecast.sources.tables import COMPANIES, FACT_FILES
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.store.update import Update

SHELL = "{accession} is left out: CIK {filer} was an empty shell then, and its predecessor had the business"

log = logging.getLogger("corecast")


def companies(sources: Sources, documents: pl.DataFrame, before: pl.DataFrame) -> Update:
    """Update `companies` with the panel and the named ones. One that has left both stays, with its rows."""
    settings = sources.settings
    earlier = {row["cik"]: row for row in before.to_dicts()}
    named = set(map(settings.current_cik, [*settings.named, *documents["cik"]]))
    failed: Mapping[int, CorecastError] = {}
    if not settings.wants_panel:
        panel = {cik: row["panel_from"] for cik, row in earlier.items()}
    elif sources.archive:
        panel = dict.fromkeys(sources.archive.files, FIRST_YEAR)
    else:
        log.info("Choosing the panel from EDGAR, at about nine requests a second")
        panel, failed = choose_panel(sources.edgar, int(settings.panel))
        if failed and not panel:
            raise CorecastError(f"No company could be looked up for the panel: {next(iter(failed.values()))}")
        panel |= {cik: earlier[cik]["panel_from"] for cik in failed if cik in earlier}
    panel = _under_current_ciks(sources, panel)
    listed = named | (set(panel) if sources.facts_online and settings.wants_panel else set())
    linked = {*settings.predecessors, *(row["successor"] for row in earlier.values())}
    looked_up = listed | (set(map(settings.current_cik, {*earlier, *panel})) & linked)
    histories = lineages(sources, sorted(looked_up))
    successions = _successions(histories, looked_up, earlier)
    from_edgar = _profiles(sources, named | set(successions), panel)
    successors = {each["successor"] for each in successions.values()}
    ciks = sorted({*earlier, *panel, *named, *successions, *successors})
    refuse_simulated_with_real(ciks)

    from_documents = {
        cik: {"name": name}
        for cik, name in documents.sort("fiscal_year").select("cik", "name").drop_nulls().rows()
    }
    from_list = {row["cik"]: row for row in reversed(sources.company_list)}
    rows = {}
    for cik in ciks:
        row: dict[str, Any] = {"name": None}
        for source in (earlier, from_documents, from_edgar, from_list):
            row |= {name: value for name, value in source.get(cik, {}).items() if value is not None}
        if settings.facts and cik in panel:
            # EDGAR gave only the named companies' codes, and naming one must not change how the panel trains.
            row["sic"] = from_list.get(cik, {}).get("sic")
        if not row["name"] and sources.archive and cik in sources.archive.files:
            with suppress(CorecastError):  # reading its facts reports the fault
                row["name"] = entity_name(sources.archive.files[cik].read())
        flags = {"named": cik in named, "panel_from": panel.get(cik), "simulated": cik in SIMULATED_CIKS}
        link = successions.get(cik, {"successor": None, "succeeded_on": None})
        rows[cik] = row | flags | link | {"cik": cik}
    for cik, link in successions.items():  # A new CIK may have no profile yet.
        new = rows[link["successor"]]
        new |= {name: new.get(name) or rows[cik].get(name) for name in ("name", "ticker", "sic")}
        if not (rows[cik]["named"] or rows[cik]["panel_from"]):
            rows[cik]["ticker"] = None
    found = pl.DataFrame(list(rows.values()), schema=COMPANIES.schema)
    unjoined = (
        problem(Code.NO_PREDECESSOR, reason, cik=cik)
        for cik in sorted(named if sources.may_ask_edgar else ())
        if (reason := advice(sources, cik, rows[cik].get("ticker") or cik))
    )
    problems = (
        problem(Code.LISTING_FAILED, f"not considered for the panel: {error}", cik=cik)
        for cik, error in failed.items()
    )
    shells = (
        problem(Code.SUPERSEDED_FILER, SHELL.format(filer=filer, accession=accession), cik=cik)
        for (filer, accession), cik in shell_reports(sources, histories).items()
    )
    return Update(COMPANIES, _units([*ciks, *failed]), found, gather(*problems, *unjoined, *shells))


def _under_current_ciks(sources: Sources, panel: Mapping[int, int | None]) -> dict[int, int]:
    """The panel, in which a company takes the place of a predecessor that the user has named."""
    joined: dict[int, int] = {}
    for cik, year in panel.items():
        if year is not None:
            current = sources.settings.current_cik(cik)
            joined[current] = min(year, joined.get(current, year))
    return joined


def _successions(
    found: Mapping[int, list[Predecessor]], looked_up: set[int], before: Mapping[int, dict[str, Any]]
) -> dict[int, dict[str, Any]]:
    """Each predecessor's `successor` and `succeeded_on`. Those whose look-up failed stay as they were."""
    unknown = looked_up - set(found)
    kept = {
        cik: {name: row[name] for name in ("successor", "succeeded_on")}
        for cik, row in before.items()
        if row["successor"] in unknown
    }
    # A run on a folder alone has no lists of filings to date a handover by.
    days = {(cik, row["successor"]): row["succeeded_on"] for cik, row in before.items()}
    # A longer lineage takes in that of each of its predecessors.
    longest_last = sorted(found.items(), key=lambda each: len(each[1]))
    return kept | {
        each.cik: {"successor": cik, "succeeded_on": each.until or days.get((each.cik, cik))}
        for cik, lineage in longest_last
        for each in lineage
    }


def refuse_simulated_with_real(ciks: Iterable[int]) -> None:
    """Raise if there are both simulated and real companies."""
    if len({cik in SIMULATED_CIKS for cik in ciks}) > 1:
        raise CorecastError(
            "Simulated and real companies never share a warehouse. Give --home another folder."
        )


def fact_files(sources: Sources, companies: pl.DataFrame) -> Update:
    """Locate each company's facts, downloading what may have changed."""
    in_panel = pl.col("panel_from").is_not_null() & pl.lit(sources.settings.wants_panel)
    covered = companies.filter(pl.col("named") | in_panel)["cik"]
    predecessors = companies.filter(pl.col("successor").is_in(covered.implode()))
    ciks = sorted({*covered, *predecessors["cik"]})
    found: dict[int, FactFile | tuple[Code, str]] = {}
    strays = []
    if archive := sources.archive:
        found = {
            cik: archive.files.get(cik, (Code.NO_FACTS, "no XBRL facts: the bulk facts have no file for it"))
            for cik in ciks
        }
        strays = [
            problem(Code.STRAY_FILE, f"{name} is skipped: it names no CIK, or repeats one")
            for name in archive.strays
        ]
    elif sources.facts_online:
        log.info("Bringing the facts of %d companies up to date", len(ciks))
        paths = sources.edgar.client.each(sources.edgar.facts, ciks)
        if paths and all(isinstance(path, CorecastError) for path in paths):
            raise CorecastError(f"No company's facts could be downloaded: {paths[0]}")
        for cik, path in zip(ciks, paths, strict=True):
            if isinstance(path, CorecastError):
                found[cik] = Code.DOWNLOAD_FAILED, f"its XBRL facts could not be downloaded: {path}"
            else:
                found[cik] = (
                    FactFile(path)
                    if path
                    else (Code.NO_FACTS, "no XBRL facts: EDGAR has no companyfacts file for it")
                )
    files = [(cik, sources.stored(f.path), f.member) for cik, f in found.items() if isinstance(f, FactFile)]
    faults = {cik: fault for cik, fault in found.items() if not isinstance(fault, FactFile)}
    problems = (
        problem(code, reason, cik=cik)
        for cik, (code, reason) in faults.items()
        if not (code is Code.NO_FACTS and cik in predecessors["successor"])  # it has its predecessor's
    )
    return Update(
        FACT_FILES,
        _units(found),
        pl.DataFrame(files, schema=FACT_FILES.schema, orient="row"),
        gather(*strays, *problems),
        failed=_units(faults),
    )


def _units(ciks: Iterable[int]) -> pl.DataFrame:
    return pl.DataFrame({"cik": sorted(set(ciks))}, schema={"cik": pl.Int64})


def _profiles(sources: Sources, named: set[int], panel: Mapping[int, int]) -> dict[int, dict[str, Any]]:
    """Names, tickers and industries from EDGAR, for the companies that the run asks it about anyway."""
    settings, profiles = sources.settings, {}
    asked = set(named) if sources.may_ask_edgar else set()
    if sources.facts_online and settings.panel == "all":
        bulk = sources.edgar.bulk("bulkdata/submissions.zip")
        for cik in panel:
            with suppress(CorecastError, msgspec.DecodeError):  # a name and ticker are only labels
                body = FactFile(bulk, f"CIK{cik:010d}.json").read()
                profiles[cik] = msgspec.json.decode(body, type=Profile).row()
    elif sources.facts_online and settings.wants_panel:
        asked |= set(panel)
    listings = sources.listings(asked, online=True)
    return profiles | {
        cik: found.profile.row() for cik, found in listings.items() if isinstance(found, Listing)
    }
