"""`corecast run`: check what was asked, save it, launch, and print the summary."""

import logging
import re
import time
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ANY_10Q
from corecast.base.periods import FIRST_XBRL_YEAR, FIRST_YEAR, fiscal_year_of
from corecast.base.workers import Workers
from corecast.core_earnings.readings.order import Order
from corecast.forecasting import plugin
from corecast.forecasting.names import check_names
from corecast.home.warehouse import HomeWarehouse
from corecast.llm.jsonl import REQUESTS
from corecast.returns.settings import check_installed
from corecast.settings import Settings, load
from corecast.sources.catalog import Sources, has_10k, why_no_10k
from corecast.sources.companies import refuse_simulated_with_real
from corecast.sources.edgar import Listing
from corecast.sources.folder import filers_documents
from corecast.sources.index import listing_name
from corecast.sources.names import resolve
from corecast.sources.succession import advice, check_link, how_to_name, lineages
from corecast_app.inputs import check_inputs
from corecast_app.launch import launch, select_assets
from corecast_app.summary import print_summary

log = logging.getLogger("corecast")


def run(
    settings: Settings,
    names: Sequence[str] = (),
    selection: str | None = None,
    order: Order | None = None,
    predecessors: Sequence[str] = (),
) -> None:
    """Run what was asked. A mistake in the request stops it before anything is saved."""
    warehouse, started = HomeWarehouse(settings.home), time.time()
    if names and not ("panel" in settings.model_fields_set or settings.facts or warehouse.path.exists()):
        settings = settings.model_copy(update={"panel": "shipped"})
    sources = Sources(settings)
    if selection or plugin.load(settings.plugin).assets:
        _check_graph(settings, selection, order)
    if order and order.export_requests:
        REQUESTS.check(order.export_requests)
    _check_request(settings, sources)
    settings = _with_predecessors(settings, predecessors, sources)
    sources.settings = settings
    named = {name: settings.current_cik(cik) for name, cik in resolve(names, sources).items()}
    # The index is a night behind, and the user is asking now.
    for cik in named.values() if sources.may_ask_edgar and not settings.filings else ():
        sources.edgar.client.expire(listing_name(cik))
    _check_predecessors(settings, sources, warehouse)
    ciks = _with_10ks(named, sources)
    known = [*settings.named, *ciks, *(sources.archive.files if settings.facts and sources.archive else [])]
    if sources.facts_online:
        known.append(1)  # whatever EDGAR gives is real
    if warehouse.path.exists():
        known.extend(warehouse.create()["companies"]["cik"])
        if settings.as_of:
            warehouse.refuse_later_than(settings.as_of)
    refuse_simulated_with_real(known)
    if not settings.wants_panel and not (
        ciks or settings.named or settings.filings or warehouse.path.exists()
    ):
        raise CorecastError(
            f"With --panel {settings.panel} there is nothing to run on. Name a company, or give a panel."
        )
    sources.settings = settings = settings.model_copy(update={"named": sorted({*settings.named, *ciks})})
    settings.save()
    if settings.as_of:
        log.info("Nothing after %s is read. --as-of none moves the home to today.", settings.as_of)
    launch(settings, sources, selection, order and replace(order, companies=ciks))
    print_summary(Console(), warehouse, ciks or sources.named, started, settings.predecessors, ciks)


def _check_graph(settings: Settings, selection: str | None, order: Order | None) -> None:
    from corecast_app.definitions import with_plugin  # imports Dagster, which a run with no work is spared

    definitions = with_plugin(settings.plugin)  # raises what is wrong with a plugin's assets
    if selection:
        selected = [key.path for key in select_assets(selection, definitions)]
        if order and ["core_readings"] not in selected:
            raise CorecastError("--llm works in the asset core_readings. Add that to --select.")


def _check_request(settings: Settings, sources: Sources) -> None:
    last = fiscal_year_of(settings.today) + 1  # which 10-Qs can already belong to
    if settings.years and (settings.years[1] < FIRST_YEAR or settings.years[0] > last):
        raise CorecastError(f"--years must include a fiscal year from {FIRST_YEAR} to {last}.")
    if last <= FIRST_XBRL_YEAR:
        raise CorecastError(f"--as-of must be after June {FIRST_XBRL_YEAR}, when XBRL began.")
    check_names(settings)
    check_installed(settings.return_models)
    # Opening each source raises whatever is wrong with it.
    _ = sources.company_list, sources.edgar if sources.facts_online else sources.archive
    check_inputs(settings)


def _with_predecessors(settings: Settings, given: Sequence[str], sources: Sources) -> Settings:
    """The settings with these links, each written NEW=OLD."""
    links = dict(settings.predecessors)
    for link in (part for each in given for part in re.split(r",(?=[^,=]*=)", each)):
        new, _, old = (part.strip() for part in link.partition("="))
        ciks = [list(resolve([name], sources).values()) for name in (new, old) if name.lower() != "none"]
        if new.lower() == "none" or any(len(each) != 1 for each in ciks):
            raise CorecastError(f"--predecessor cannot be {link!r}. Give NEW=OLD, such as BLK=1364742.")
        if ciks[:1] == ciks[1:]:
            raise CorecastError(f"In --predecessor {link}, both are CIK {ciks[0][0]}. Give the two CIKs.")
        links[ciks[0][0]] = ciks[1][0] if ciks[1:] else "none"
    checked = load(settings.home, predecessors=links) if given else settings
    return settings.model_copy(update={"predecessors": checked.predecessors})


def _check_predecessors(settings: Settings, sources: Sources, warehouse: HomeWarehouse) -> None:
    """Check each link that the home does not have yet."""
    links = {cik: earlier for cik, earlier in settings.predecessors.items() if earlier != "none"}
    if links and warehouse.path.exists():
        stored = dict(warehouse["companies"].select("cik", "successor").rows())
        links = {cik: old for cik, old in links.items() if stored.get(old) != settings.current_cik(cik)}
    rows = (
        filers_documents(sources, settings.filings, Workers(settings.workers))
        if links and settings.filings
        else ()
    )
    in_folder = {row["cik"] for row in rows if "form" in row}
    for cik, earlier in links.items():
        check_link(sources, cik, earlier, in_folder)


def _with_10ks(named: dict[str, int], sources: Sources) -> list[int]:
    """The named CIKs. Those with no 10-K are announced and go to `problems`; if that is all of them, stop."""
    if sources.settings.filings:
        return sorted(set(named.values()))
    ciks = sorted(set(named.values()))
    listings, earlier = sources.listings(ciks, sources.may_ask_edgar), lineages(sources, ciks)
    faults = []
    for name, cik in named.items():
        listing = listings[cik]
        if earlier.get(cik):
            continue
        if not isinstance(listing, Listing):
            faults.append(f"{name}: {str(listing).rstrip('.')}.")
        elif not has_10k(listing.reports):
            faults.append(f"{name} {_why_no_10k(sources, listing, cik, name)}.")
    if faults and len(faults) == len(named):
        raise CorecastError(" ".join(faults) + " Name a company that files 10-Ks.")
    for fault in faults:
        log.warning("%s The others go on.", fault)
    return ciks


def _why_no_10k(sources: Sources, listing: Listing, cik: int, name: str) -> str:
    """Why a company has no 10-K, and where its earlier ones may be, as the rest of a sentence."""
    as_of, files_reports = sources.settings.as_of, not listing.forms.isdisjoint(ANY_10K + ANY_10Q)
    why = f"had filed no 10-K by {as_of}" if as_of and files_reports else why_no_10k(listing.forms)
    if known := advice(sources, cik, name):
        return f"{why}: {known}"
    return why + f". If it was reorganised under a new CIK, {how_to_name(name)}" * files_reports
