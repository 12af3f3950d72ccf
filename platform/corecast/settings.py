"""Settings: options first, then `CORECAST_*` variables, then the home's `corecast.toml`."""

import os
import tomllib
from datetime import date
from pathlib import Path
from typing import Any, Literal, get_origin

import tomlkit
from filelock import FileLock
from pydantic import Field, PositiveInt, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.core_earnings.settings import CoreEarningsSettings
from corecast.forecasting.settings import ForecastSettings
from corecast.market.settings import MARKET_SOURCES, MarketSettings
from corecast.pooling.settings import PoolSettings
from corecast.returns.settings import ReturnSettings
from corecast.userfiles import day, number, read_text

FILE = "corecast.toml"
SOURCES = ("facts", "companies", "filings", "analysts", "plugin", "labels", "overrides", *MARKET_SOURCES)
PATHS = (*SOURCES, "taxonomy", "llm_prompts")


class Settings(
    PoolSettings, ReturnSettings, MarketSettings, ForecastSettings, CoreEarningsSettings, BaseSettings
):
    model_config = SettingsConfigDict(env_prefix="CORECAST_", env_ignore_empty=True, frozen=True)

    workers: PositiveInt | None = Field(
        None, description="Processes that parse and fit; by default one a core"
    )
    cluster: str | None = Field(
        None, description="A Dask scheduler's address, to parse and fit there instead"
    )
    schedule: str = Field(
        "0 6 * * *", description="When `corecast ui` refreshes from EDGAR: cron, in New York time"
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Dates, amounts and choices may be written as in any other file. No setting is a percentage."""
        kind: Any = cls.model_fields[str(info.field_name)].annotation
        read: Any = str.lower if get_origin(kind) is Literal else {float: number, date | None: day}.get(kind)
        try:
            return read(value.strip()) if read and isinstance(value, str) and "%" not in value else value
        except ValueError as error:
            raise ValueError(f"it {error}") from None

    @field_validator(*PATHS)
    @classmethod
    def _absolute(cls, value: Path | None) -> Path | None:
        return value and value.expanduser().resolve()

    @property
    def inputs(self) -> dict[str, Path]:
        """The user's files and folders that are set, by setting."""
        return {name: path for name in SOURCES if (path := getattr(self, name))}

    def save(self) -> None:
        """Keep the sources, panel, named companies and predecessors, so that the UI has the same data."""
        self.home.mkdir(parents=True, exist_ok=True)
        path = self.home / FILE
        with FileLock(self.home / ".lock"):
            document = tomlkit.parse(read_text(path) if path.exists() else "")
            for name in SOURCES:
                if source := getattr(self, name):
                    inside = source.is_relative_to(self.home)  # then it moves with the home
                    document[name] = str(source.relative_to(self.home) if inside else source)
                else:
                    document.pop(name, None)
            document["panel"] = self.panel
            document["named"] = sorted({*self.named, *_saved(self.home).get("named", [])})
            links = {str(cik): earlier for cik, earlier in self.predecessors.items()}
            if links := _saved(self.home).get("predecessors", {}) | links:
                document.pop("predecessors", None)
                document["predecessors"] = tomlkit.inline_table()
                document["predecessors"].update(links)
            write_whole(path, tomlkit.dumps(document).encode())


def find_home(home: str | Path | None = None, default: str = "corecast-data") -> Path:
    return Path(home or os.environ.get("CORECAST_HOME") or default).expanduser().resolve()


def load(home: str | Path | None = None, **options: Any) -> Settings:
    """The settings of a home. An option of None was not given."""
    home = find_home(home)
    if home.is_file():
        raise CorecastError(f"The home {home} is a file. Give a folder.")
    saved, given = _saved(home), {name: value for name, value in options.items() if value not in (None, "")}
    if given.get("panel") and str(given["panel"]).lower() != "none":
        saved.pop("facts", None)  # asking for a panel from EDGAR replaces a local one
    if given.get("facts") and saved.get("panel") == "none":
        del saved["panel"]  # and local facts are a panel
    try:
        values: dict[str, Any] = saved | EnvSettingsSource(Settings)() | given | {"home": home}
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = first["loc"][0], first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise CorecastError(
                f"{home / FILE} has an unknown setting, {name}. The settings are: {known}."
            ) from None
        raise CorecastError(f"The setting {name} cannot be {str(first['input'])!r}: {cause}.") from None


def _saved(home: Path) -> dict[str, Any]:
    path = home / FILE
    try:
        saved = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        fix = "Text goes in straight quotes, and a Windows path in single ones: prices = 'C:\\data'"
        raise CorecastError(f"{path} is not valid TOML: {error}. Correct that line. {fix}.") from None
    saved = {name.lower().replace("-", "_"): value for name, value in saved.items()}
    paths = {name: home / Path(str(saved[name])).expanduser() for name in PATHS if saved.get(name)}
    return {name: value for name, value in saved.items() if value != ""} | paths
