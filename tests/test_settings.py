from datetime import date

import pytest

from corecast import settings
from corecast.base.errors import CorecastError


def test_options_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "corecast.toml").write_text('panel = 1\ncompanies = "list.csv"\n')
    assert (settings.load(tmp_path).panel, settings.load(tmp_path).companies) == (1, tmp_path / "list.csv")
    monkeypatch.setenv("CORECAST_PANEL", "ALL")
    assert settings.load(tmp_path).panel == "all"
    assert settings.load(tmp_path, panel="3").panel == 3


def test_a_run_saves_its_sources_and_adds_its_names(tmp_path):
    (tmp_path / "corecast.toml").write_text("workers = 1  # a small laptop\n")
    settings.load(tmp_path, facts=tmp_path / "facts.zip", named=[2], years="2020", as_of="2021-01-01").save()
    settings.load(tmp_path, named=[1]).save()
    saved = settings.load(tmp_path)
    assert (saved.facts, saved.named, saved.years, saved.as_of) == (
        tmp_path / "facts.zip",
        [1, 2],
        None,
        date(2021, 1, 1),
    )
    assert "# a small laptop" in (tmp_path / "corecast.toml").read_text()
    assert settings.load(tmp_path, panel="100").facts is None
    settings.load(tmp_path, panel="none").save()
    assert settings.load(tmp_path, facts=tmp_path).panel != "none"


@pytest.mark.parametrize(
    ("typed", "years"), [("2020", (2020, 2020)), ("2012-2024", (2012, 2024)), ("2012...2014", (2012, 2014))]
)
def test_years_as_typed(tmp_path, monkeypatch, typed, years):
    monkeypatch.setenv("CORECAST_YEARS", typed)
    assert settings.load(tmp_path).years == years


@pytest.mark.parametrize(
    "bad",
    [
        {"years": "2024-2012"},
        {"panel": "0"},
        {"panel": "many"},
        {"as_of": "1/2/2020"},
        {"edgar_url": "mirror"},
        {"trading_cost": "0.1%"},
    ],
)
def test_a_bad_value_is_named(tmp_path, bad):
    ((name, value),) = bad.items()
    with pytest.raises(CorecastError, match=f"{name} cannot be '{value}'"):
        settings.load(tmp_path, **bad)


@pytest.mark.parametrize(
    ("text", "message"),
    [("pannel = 5", "unknown setting, pannel"), ("panel = all", "not valid TOML.*line 1")],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "corecast.toml").write_text(text + "\n")
    with pytest.raises(CorecastError, match=message):
        settings.load(tmp_path)


def test_settings_as_typed(tmp_path):
    typed = 'Panel = 5\nPrices = "p.csv"\nmax-cost = "2,50"\nas_of = "15.03.2024"\nllm_overflow = "Refuse"\n'
    (tmp_path / "corecast.toml").write_text(typed, "utf-16")
    found = settings.load(tmp_path, panel="7")
    assert (found.panel, found.prices, found.max_cost) == (7, tmp_path / "p.csv", 2.5)
    assert (found.as_of, found.llm_overflow) == (date(2024, 3, 15), "refuse")


def test_today_is_never_after_as_of(tmp_path):
    assert settings.load(tmp_path, as_of="2020-03-01").today == date(2020, 3, 1)


def test_a_home_stays_at_its_day_until_told(tmp_path):
    settings.load(tmp_path, as_of="2020-03-01").save()
    settings.load(tmp_path).save()
    assert settings.load(tmp_path).today == date(2020, 3, 1)
    settings.load(tmp_path, as_of="None").save()
    assert settings.load(tmp_path).as_of is None


def test_a_setting_has_one_key_however_it_is_spelled(tmp_path):
    (path := tmp_path / "corecast.toml").write_text("Panel = 100\nNamed = [7]\nAs-Of = 2020-03-01\n")
    settings.load(tmp_path, panel="50", named=[8], as_of="none").save()
    assert path.read_text() == "Panel = 50\nNamed = [7, 8]\n"
    path.write_text("Panel = 100\npanel = 50\n")
    with pytest.raises(CorecastError, match="sets both Panel and panel"):
        settings.load(tmp_path)


def test_a_variable_holds_for_one_run(tmp_path, monkeypatch):
    settings.load(tmp_path, labels=tmp_path / "good.csv").save()
    with monkeypatch.context() as patch:
        for name, value in {"LABELS": "once.csv", "PANEL": "3", "AS_OF": "2020-03-01", "PRICES": "p"}.items():
            patch.setenv(f"CORECAST_{name}", value)
        settings.load(tmp_path, prices=tmp_path / "given.csv").model_copy(update={"named": [7]}).save()
    saved = settings.load(tmp_path)
    assert (saved.labels.name, saved.panel, saved.as_of, saved.prices.name) == (
        "good.csv",
        500,
        None,
        "given.csv",
    )
