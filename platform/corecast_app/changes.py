"""`corecast changes`: who has reported since a day."""

from typing import Annotated

import typer

from corecast_app.options import Home, day_of, option


def changes(
    since: Annotated[str, option("The first day of filing to include.", "YYYY-MM-DD")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TICKER, CIK or NAME", help="Only these companies.")
    ] = None,
    home: Home = None,
) -> None:
    """Who has reported since a day, with the surprise, the revision and new special items."""
    from rich.console import Console

    import corecast
    from corecast.base.simulated import SIMULATED
    from corecast.report.changes import ABOUT, HEADERS, read_changes
    from corecast.report.model import Grid, Page, Text
    from corecast.report.wording import day
    from corecast.screen.finding import find_ciks
    from corecast_app.layout import print_page

    warehouse, first = corecast.open(home), day_of(since, "--since")
    found = read_changes(warehouse, first, find_ciks(warehouse, names) if names else None)
    title = f"{SIMULATED}. " * warehouse.is_simulated() + f"Reports filed since {day(first)}: {len(found):,}"
    if found:
        page = Page(title, [Grid(HEADERS, [each.line for each in found]), Text(ABOUT, "note")])
    else:
        newest = warehouse.query("SELECT max(filed) FROM filings").item()
        held = f"This home's newest filing is from {day(newest)}. " if newest else ""
        page = Page(title, [Text(f"{held}`corecast run` fetches later ones.")])
    print_page(Console(highlight=False), page)
