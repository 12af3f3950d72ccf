"""Settings: options first, then `CORECAST_*` variables, then the home's `corecast.toml`."""

import os
import tomllib
from datetime import date
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, get_origin

import tomlkit
from filelock import FileLock
from pydantic import Field, PositiveInt, PrivateAttr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.core_earnings.settings import CoreEarningsSettings
from corecast.forecasting.settings import ForecastSettings
from corecast.market.settings import MARKET_SOURCES, MarketSettings
from corecast.pooling.settings import PoolSettings
from corecast.returns.settings import ReturnSettings
from corecast.sources.settings import NO_PANEL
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

    _from_variables: set[str] = PrivateAttr(set())

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Dates, amounts and choices may be written as in any other file. No setting is a percentage."""
        kind: Any = cls.model_fields[str(info.field_name)].annotation
        read: Any = str.lower if get_origin(kind) is Literal else {float: number, date | None: day}.get(kind)
        if info.field_name in ("as_of", *SOURCES) and str(value).strip().lower() == "none":
            return None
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
        """Keep the sources, panel, universe, date, names and predecessors, so that the UI has the same data.

        A value that came from a variable is not kept.
        """
        self.home.mkdir(parents=True, exist_ok=True)
        path = self.home / FILE
        with FileLock(self.home / ".lock"):
            saved, document = (
                saved_settings(self.home),
                tomlkit.parse(read_text(path) if path.exists() else ""),
            )
            values: dict[str, Any] = dict.fromkeys(SOURCES)
            for name, source in self.inputs.items():
                inside = source.is_relative_to(self.home)  # then it moves with the home
                values[name] = str(source.relative_to(self.home) if inside else source)
            values |= {"panel": self.panel, "as_of": self.as_of}
            if "universe" in self.model_fields_set:
                values["universe"] = self.universe
            values = {name: value for name, value in values.items() if name not in self._from_variables}
            values["named"] = sorted({*self.named, *saved.get("named", [])})
            links = {str(cik): earlier for cik, earlier in self.predecessors.items()}
            if links := saved.get("predecessors", {}) | links:
                values["predecessors"] = tomlkit.inline_table()
                values["predecessors"].update(links)
            keys = {_name(key): key for key in document}  # as the user spelled them
            for name, value in values.items():
                if value is None or name == "predecessors":
                    document.pop(keys.get(name, name), None)
                if value is not None:
                    document[keys.get(name, name)] = value
            write_whole(path, tomlkit.dumps(document).encode())


def find_home(home: str | Path | None = None, default: str = "corecast-data") -> Path:
    return Path(home or os.environ.get("CORECAST_HOME") or default).expanduser().resolve()


def load(home: str | Path | None = None, **options: Any) -> Settings:
    """The settings of a home. An option of None was not given."""
    home = find_home(home)
    if home.is_file():
        raise CorecastError(f"The home {home} is a file. Give a folder.")
    saved = saved_settings(home)
    given = {name: value for name, value in options.items() if value not in (None, "")}
    if given.get("panel") and str(given["panel"]).lower() not in NO_PANEL:
        saved.pop("facts", None)  # asking for a panel from EDGAR replaces a local one
    if given.get("facts") and saved.get("panel") in NO_PANEL:
        del saved["panel"]  # and local facts are a panel
    try:
        variables = EnvSettingsSource(Settings)()
        values: dict[str, Any] = saved | variables | given | {"home": home}
        found = Settings(**values)
        found._from_variables = variables.keys() - given.keys()
        return found
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = first["loc"][0], first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise CorecastError(
                f"{home / FILE} has an unknown setting, {name}. The settings are: {known}."
            ) from None
        raise CorecastError(f"The setting {name} cannot be {str(first['input'])!r}: {cause}.") from None


def saved_settings(home: Path) -> dict[str, Any]:
    """What the home's `corecast.toml` says, unchecked."""
    path = home / FILE
    try:
        saved = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        fix = "Text goes in straight quotes, and a Windows path in single ones: prices = 'C:\\data'"
        raise CorecastError(f"{path} is not valid TOML: {error}. Correct that line. {fix}.") from None
    for key, other in combinations(saved, 2):
        if _name(key) == _name(other):
            raise CorecastError(f"{path} sets both {key} and {other}, which are one setting. Remove one.")
    saved = {_name(key): value for key, value in saved.items()}
    paths = {name: home / Path(str(saved[name])).expanduser() for name in PATHS if saved.get(name)}
    return {name: value for name, value in saved.items() if value != ""} | paths


def _name(key: str) -> str:
    return key.lower().replace("-", "_")
