"""`corecast report`: write the HTML report, and open it."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer


def report(
    to: Annotated[
        Path | None,
        typer.Option(help="Default: report.html in the home.", metavar="FILE", show_default=False),
    ] = None,
    browse: Annotated[bool, typer.Option("--open/--no-open", help="Open it, when run at a terminal.")] = True,
    home: Annotated[
        Path | None, typer.Option(help="Default: CORECAST_HOME, or ./corecast-data.", metavar="DIR")
    ] = None,
) -> None:
    """Write one HTML file that works offline: a screen, a page for each company, and the evaluation."""
    import corecast
    from corecast.report.page import write

    path = write(corecast.open(home), to)
    print(path)
    # With no desktop, Python would start a text browser, which cannot show the report.
    has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
    if browse and sys.stdout.isatty() and has_desktop:
        webbrowser.open(path.as_uri())
