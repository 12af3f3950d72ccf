"""The settings of the market data, which `Settings` inherits."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeFloat

MARKET_SOURCES = ("prices", "splits", "links", "factors", "macro", "characteristics")


class MarketSettings(BaseModel):
    prices: Path | None = Field(None, description="Stock prices: a CSV or Parquet file, or a folder of them")
    splits: Path | None = Field(None, description="Stock splits: `ticker`, `date` and `ratio`")
    links: Path | None = Field(
        None, description="Each `ticker` or `permno` with its `cik`, and optionally `start` and `end`"
    )
    factors: Path | None = Field(None, description="A monthly file of Kenneth French's, or a folder of them")
    macro: Path | None = Field(None, description="Welch and Goyal's monthly predictors, as CSV")
    characteristics: Path | None = Field(
        None, description="Your own stock characteristics: `cik` or `ticker`, `date`, and a column for each"
    )
    analysts: Path | None = Field(None, description="Analysts' dated EPS forecasts or price targets")
    universe: Literal["panel", "all"] = Field(
        "panel", description="The stocks of the return models: the `panel`'s, or `all` of the price file"
    )
    trading_cost: NonNegativeFloat = Field(
        10, description="Basis points lost on each dollar traded in a liquid stock. Others cost more"
    )
    min_price: NonNegativeFloat = Field(5, description="The lowest price of an investable stock")
    min_dollar_volume: NonNegativeFloat = Field(
        100e6, description="The least that an investable stock trades in a month"
    )
