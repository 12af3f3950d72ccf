"""Each mistake gets a short message that names its cause, and saves nothing."""

import sys
from datetime import date

import pytest

import corecast
import fake_edgar
from corecast import settings
from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate
from corecast_app import launch
from homes import command
from invented import annual, body


@pytest.fixture
def refused(tmp_path):
    def run(*arguments, **variables):
        printed = command("run", *arguments, "--home", tmp_path / "home", fails=True, **variables)
        assert len(printed.splitlines()) == 1 and len(printed) < 500
        assert not (tmp_path / "home/corecast.toml").exists()
        return printed

    return run


def test_no_contact(refused):
    assert "Set CORECAST_CONTACT" in refused("AAPL")


def test_no_network(refused):
    assert "Cannot reach 127.0.0.1:1" in refused("AAPL", CORECAST_CONTACT=fake_edgar.CONTACT)


def test_an_unknown_ticker_and_one_without_10ks(refused):
    site = fake_edgar.site(fake_edgar.market(1, 2020))
    listed = site["/submissions/CIK0000000001.json"]["filings"]["recent"]
    listed["form"] = ["20-F"] * len(listed["form"])
    with fake_edgar.serve(site) as server:
        online = {"CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_EDGAR_URL": server.url}
        assert "Unknown ticker: NOPE" in refused("SIM1", "nope", **online)
        assert "SIM1 files 20-Fs, not 10-Ks" in refused("sim1", **online)
        assert "no company with CIK 99" in refused("99", **online)


def test_bad_local_sources(refused, tmp_path):
    archive = write_market(simulate(2), [], tmp_path)["facts"]
    assert "matches no asset" in refused("--facts", archive, "--select", "fundamental")
    assert "no model named corcast" in refused("--facts", archive, CORECAST_MODELS="corcast")
    assert "when XBRL began" in refused("--facts", archive, "--as-of", "2008-01-01")
    assert "Cannot read" in refused("--facts", archive, "--companies", tmp_path / "absent.csv")
    assert "does not exist" in refused("--facts", tmp_path / "absent.zip")
    archive.write_bytes(archive.read_bytes()[:-200])
    assert "is truncated" in refused("--facts", archive)


def test_too_few_companies_and_a_short_history(tmp_path):
    (tmp_path / "CIK0000000042.json").write_bytes(body(*(annual(y, NetIncomeLoss=5e6) for y in (2022, 2023))))
    printed = command("run", "42", "--facts", tmp_path, "--home", tmp_path / "home")
    assert "too few companies to train on: 0," in printed
    assert "Kiln Works has a short history: its 10-Ks under CIK 42 start in fiscal 2022" in printed
    assert "There is none from FY2023: too few companies to train on" in printed
    baselines = corecast.open(tmp_path / "home")["forecasts"].filter(fiscal_year=2023, horizon="this_year")
    assert baselines["target_period_end", "estimate"].rows() == [(date(2024, 12, 31), 5e6)]

    simulated = write_market(simulate(2), [], tmp_path / "market")["facts"]
    for arguments in (["demo"], ["run", "--facts", simulated]):
        assert "never share" in command(*arguments, "--home", tmp_path / "home", fails=True)


@pytest.mark.parametrize("option", ["analysts", "prices", "splits", "links", "factors", "characteristics"])
def test_a_wrong_file_is_not_saved(refused, tmp_path, option):
    (tmp_path / "CIK0000000042.json").write_bytes(body(annual(2022, NetIncomeLoss=5e6)))
    (tmp_path / "other.csv").write_text("name\nKiln")
    for name in ("other.csv", "absent.csv"):
        assert name in refused("--facts", tmp_path, f"--{option}", tmp_path / name)


def test_the_networks_need_their_extra(refused, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    assert "[networks]" in refused("AAPL", CORECAST_RETURN_MODELS="all")


def test_replies_are_safe_before_any_work(refused, tmp_path):
    (replies := tmp_path / "replies.jsonl").write_text('{"custom_id": "a", "response": {}}')
    assert "not a corecast file of requests" in refused("42", "--llm", "lazy", "--export-requests", replies)


def test_a_run_that_achieves_nothing_fails_with_the_cause(tmp_path):
    (folder := tmp_path / "filings").mkdir()
    (folder / "scan.htm").write_bytes(b"%PDF-1.4")
    run = ("run", "--filings", folder, "--panel", "none", "--home", tmp_path / "home")
    assert "The home has no companies yet" in command(*run, "--select", "fundamentals", fails=True)
    printed = command(*run, fails=True)
    assert "no facts and no documents" in printed and "scan.htm" in printed


@pytest.mark.parametrize(
    ("selection", "jobs"),
    [
        ("group:simulations", ["simulate"]),
        ("key:return_sim*", ["simulate"]),
        ("*", ["refresh_sources", "build_tables"]),
    ],
)
def test_a_selection_finds_its_jobs(tmp_path, selection, jobs):
    assert list(launch._jobs(settings.load(tmp_path), selection)) == jobs
