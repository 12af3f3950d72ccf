"""Where a home's companies, facts and documents come from, and as of when."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt, field_validator
from pydantic_settings import NoDecode

from corecast.sources.pacing import RATE

NO_PANEL = ("none", "shipped")


class SourceSettings(BaseModel):
    home: Path = Field(description="The folder for the warehouse, settings, downloads and Dagster's records")
    contact: str | None = Field(
        None, description="Your name and email, which the SEC requires of every download"
    )
    edgar_url: str | None = Field(None, description="A mirror to use instead of both SEC hosts")
    edgar_rate: float | None = Field(
        None, gt=0, le=RATE, description=f"Requests a second to EDGAR, to go slower than the usual {RATE}"
    )
    offline: bool = Field(False, description="Ask EDGAR nothing, and use `downloads/` as it is")
    panel: PositiveInt | Literal["all", "none", "shipped"] = Field(
        500,
        description="The companies that train the models: the N largest by public float, `all`, `none`, or "
        "`shipped` for the fit that ships. A new home's first run saves `shipped` if it names a company",
    )
    named: list[PositiveInt] = Field(
        [], description="The CIKs whose documents are read. Each run adds its own"
    )
    predecessors: dict[PositiveInt, PositiveInt | Literal["none"]] = Field(
        {},
        description="The earlier CIK of each company that moved to a new one, such as `{2012383 = 1364742}`. "
        "`none` refuses the one that EDGAR shows",
    )
    facts: Path | None = Field(
        None, description="A `companyfacts.zip`, or a folder of its files. It is the panel"
    )
    companies: Path | None = Field(None, description="A CSV of `cik`, with any of `name`, `ticker` and `sic`")
    filings: Path | None = Field(None, description="A folder of 10-Ks and 10-Qs")
    years: Annotated[tuple[int, int] | None, NoDecode] = Field(
        None, description="The fiscal years of documents and forecasts, such as `2020` or `2012-2024`"
    )
    as_of: date | None = Field(
        None, description="Ignore everything filed after this day, YYYY-MM-DD, or `none`"
    )
    audit: bool = Field(
        False, description="Check each document's facts with Arelle, and report in `problems`"
    )
    taxonomy: Path | None = Field(
        None, description="Arelle's web cache, a folder or zip, for `audit` and XBRL instances"
    )

    @field_validator("panel", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        if not re.fullmatch(r"0*[1-9]\d*|all|none|shipped", word := str(value).strip().lower()):
            raise ValueError("give a number of companies, all, none or shipped")
        return word

    @field_validator("years", mode="before")
    @classmethod
    def _span(cls, value: Any) -> Any:
        if value is None:
            return value
        value = "-".join(map(str, value)) if isinstance(value, list | tuple) else value
        span = re.fullmatch(r"\s*(\d{4})\s*(?:(?:-|–|:|\.{2,3})\s*(\d{4}))?\s*", str(value))
        if not span or (span[2] or span[1]) < span[1]:
            raise ValueError("give a year or a span of years, such as 2020 or 2012-2024")
        return int(span[1]), int(span[2] or span[1])

    @field_validator("predecessors")
    @classmethod
    def _in_lines(cls, links: dict[int, Any]) -> dict[int, Any]:
        for cik, earlier in links.items():
            if earlier != "none" and list(links.values()).count(earlier) > 1:
                raise ValueError(f"CIK {earlier} is the predecessor of two companies; keep one")
            line = [cik]
            while line[-1] in links and len(line) <= len(links):
                line.append(links[line[-1]])
                if line[-1] == cik:
                    circle = " after ".join(map(str, line))
                    raise ValueError(f"CIK {cik} would come after itself ({circle}); drop or turn one link")
        return links

    @field_validator("edgar_url")
    @classmethod
    def _address(cls, value: str | None) -> str | None:
        if value and not re.match(r"https?://[^/\s]+", value):
            raise ValueError("give an address that starts with http:// or https://")
        return value and value.rstrip("/")

    def covers(self, fiscal_year: int) -> bool:
        """Whether `years` includes this one."""
        return not self.years or self.years[0] <= fiscal_year <= self.years[1]

    def current_cik(self, cik: int) -> int:
        """The CIK that `predecessors` puts this one's history under, which may be itself."""
        later = (self.current_cik(new) for new, old in self.predecessors.items() if old == cik)
        return next(later, cik)

    @property
    def wants_panel(self) -> bool:
        return self.panel not in NO_PANEL

    @property
    def today(self) -> date:
        return min(self.as_of or date.max, date.today())
