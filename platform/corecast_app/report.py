"""`corecast report`: write the HTML report, and open it."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

from corecast_app.options import Home, flag, option


def report(
    to: Annotated[Path | None, option("Default: report.html in the home.", "FILE")] = None,
    browse: Annotated[bool, flag("--open/--no-open", "Open it, when run at a terminal.")] = True,
    home: Home = None,
) -> None:
    """Write one HTML file that works offline: a screen, a page for each company, and the evaluation."""
    import corecast

    path = corecast.write_report(home, to)
    print(path)
    # With no desktop, Python would start a text browser, which cannot show the report.
    has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
    if browse and sys.stdout.isatty() and has_desktop:
        webbrowser.open(path.as_uri())
