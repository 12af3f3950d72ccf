"""`corecast demo`: put a simulated market into a home."""

from pathlib import Path

from corecast import settings
from corecast.base.errors import CorecastError
from corecast.demo.edgar_files import write_analysts, write_market, write_prices
from corecast.demo.market import simulate, with_new_items

NAMED = (0, 3, 4)  # The documents of the last two hold an impairment and a gain.
SHOWN = "SIM1"  # The demo ends with its page.


def prepare(home: Path | None) -> settings.Settings:
    home = settings.find_home(home, default="corecast-demo")
    folder = home / "simulated-market"
    if not folder.exists() and any((home / name).exists() for name in (settings.FILE, "corecast.duckdb")):
        raise CorecastError(
            f"{home} is in use, and simulated and real companies never share one. Give --home another folder."
        )
    first, *others = simulate()
    market = [with_new_items(first), *others]
    named = [market[place] for place in NAMED]
    sources = write_market(market, named, folder) | write_prices(market, folder)
    sources |= write_analysts(market, folder)
    return settings.load(home, **sources, panel="all", named=[company.cik for company in named])
