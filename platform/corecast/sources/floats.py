"""What companies have filed about their size: public floats and total assets."""

from contextlib import suppress
from datetime import date

import msgspec

from corecast.sources.client import Unavailable, unpacked
from corecast.sources.edgar import DATA, Edgar


class PublicFloat(msgspec.Struct):
    """A company's public float in dollars, on the day `end`."""

    cik: int
    end: date
    val: float


class Frame(msgspec.Struct):
    """A reply of the frames API: one concept, for every filer."""

    data: list[PublicFloat]


class TotalAssets(msgspec.Struct):
    """Total assets in dollars, as one filing gave them."""

    filed: date
    val: float


class _Units(msgspec.Struct):
    units: dict[str, list[TotalAssets]] = {}


class _Concepts(msgspec.Struct, rename="pascal"):
    assets: _Units = msgspec.field(default_factory=_Units)


class _AssetsOnly(msgspec.Struct):
    """A companyfacts file, of which the decoder skips all else."""

    facts: dict[str, _Concepts] = {}


def public_floats(edgar: Edgar, quarter: str, settled: bool) -> list[PublicFloat]:
    """Every filer's public float in a calendar quarter such as `CY2019Q2I`, dead filers included."""
    url = f"{DATA}/api/xbrl/frames/dei/EntityPublicFloat/USD/{quarter}.json"
    frame = edgar.json(url, f"frames/{quarter}.json", Frame, "settled" if settled else None)
    return frame.data if frame else []


def total_assets(edgar: Edgar, cik: int) -> list[TotalAssets]:
    """Each total of assets in dollars that the company has filed. A member needs this file anyway."""
    with suppress(Unavailable, msgspec.DecodeError):  # `fact_files` reports it
        if path := edgar.facts(cik):
            taxonomies = msgspec.json.decode(unpacked(path), type=_AssetsOnly).facts.values()
            return [each for concepts in taxonomies for each in concepts.assets.units.get("USD", [])]
    return []
