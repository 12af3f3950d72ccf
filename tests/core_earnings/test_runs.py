"""The LLM methods through the command line and Dagster, against a scripted server."""

import re
import shutil
import subprocess
import sys

import dagster as dg
import polars as pl
import pytest

import corecast
from core_earnings.kiln import TEXT, answer, claim, item
from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate
from corecast_app.automation import finished_batches, scheduled_readings
from corecast_app.definitions import defs
from homes import assert_same, command, options, program
from llm.scripted import KEY, completion, error, serving

pytestmark = pytest.mark.xdist_group("llm runs")
MARKET = [company for company in simulate(30, first_year=2022) if company.years[-1].restructuring][:2]
FIRST, SECOND = MARKET
ONLY_LLM = ["--select", "core_readings"]
LLM_TABLES = ["core_earnings", "core_adjustments", "core_readings", "core_rejections"]
KINDS = {
    "Restructuring": "restructuring",
    "Goodwill impairment": "goodwill_impairment",
    "Gain on sale of a business": "business_sale",
}


def reader(body):
    """Copies the statement's rows out of the prompt, and invents one more."""
    if "response_format" not in body:
        return completion("NET INCOME: 1 million\nCORE EARNINGS: 12.5 million")
    rows = re.findall(rf"^(({'|'.join(KINDS)}) \| \$([1-9][\d,]*))", body["messages"][1]["content"], re.M)
    items = [
        item(row, amount, KINDS[kind], "gain" if "Gain" in kind else "charge") for row, kind, amount in rows
    ]
    return completion(answer(*items, item("[bold]A fine\x1b[2J of $9 million", "9")))


@pytest.fixture
def server():
    with serving() as scripted:
        scripted.answer = reader
        yield scripted


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llm")
    sources = write_market(MARKET, MARKET, folder / "market")
    with serving() as server, pytest.MonkeyPatch.context() as patch:
        server.answer, instance = reader, dg.DagsterInstance.ephemeral()
        patch.setattr(dg.DagsterInstance, "ephemeral", lambda: instance)
        patch.setattr(instance, "dispose", lambda: None)
        command(
            "run",
            FIRST.ticker,
            *options(sources),
            "--llm",
            "grounded, Sequential,lazy",
            "--select",
            "*eval_core_earnings",
            "--home",
            folder / "home",
        )
    return folder / "home", server.chats, instance


@pytest.fixture
def home(built, tmp_path):
    return shutil.copytree(built[0], tmp_path / "home")


def by_llm(home):
    return corecast.open(home)["core_earnings"].filter(~pl.col("method").is_in(["xbrl", "filing"]))


def test_only_the_named_companys_latest_10k_is_read(built):
    home, chats, _ = built
    assert len(chats) == 5
    assert by_llm(home).select("cik", "fiscal_year", "method", "core_earnings").rows() == [
        (FIRST.cik, 2024, "grounded", pytest.approx(FIRST.years[-1].core_earnings, abs=1000)),
        (FIRST.cik, 2024, "lazy", 12.5e6),
        (FIRST.cik, 2024, "sequential", 12.5e6),
    ]
    tables = corecast.open(home)
    assert tables["core_rejections"]["reason"].to_list() == ["the quote is not in the filing"]
    assert tables["eval_core_labels"].filter(method="grounded").select("precision", "recall").row(0) == (1, 1)


def test_dagster_shows_tokens_and_dollars_and_the_key_is_nowhere(built):
    home, _, instance = built
    event = instance.get_latest_materialization_event(dg.AssetKey("core_readings"))
    metadata = event.asset_materialization.metadata
    assert (metadata["input tokens in this run"].value, metadata["dollars in this run"].value) == (
        2500,
        0.0005,
    )
    assert KEY not in str([run.run_config for run in instance.get_runs()])
    assert not [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert "llm" not in (home / "corecast.toml").read_text().replace(str(home.parent), "")


def test_plain_runs_spend_nothing_erase_nothing_and_rebuild_all(built, home, server):
    variables = {"CORECAST_LLM": "grounded", "CORECAST_LLM_MODEL": "another", "CORECAST_LLM_PRICES": "0"}
    (home / "corecast.duckdb").unlink()
    command("run", "--home", home, **variables)
    assert_same(home, built[0], LLM_TABLES)
    assert "Nothing has changed" in command("run", "--home", home, **variables) and not server.paths
    # With nothing else to do, an order is still carried out. A spent quota stops it, and loses nothing.
    server.script.extend([reader, error(429, f"no credit for {KEY}", "insufficient_quota")])
    arguments = ["run", SECOND.ticker, FIRST.ticker, "--llm", "grounded", "--home", home]
    printed = command(*arguments, fails=True, CORECAST_LLM_CONCURRENCY=1, **variables)
    assert "quota is spent" in printed and KEY not in printed
    problems = corecast.open(home)["problems"].filter(asset="core_readings", cik=SECOND.cik)
    assert by_llm(home).height == 3 and "quota is spent" in problems["reason"].item()


def test_years_and_masks_and_bad_replies(home, server):
    server.script.extend([completion('{"items": ['), completion(None, refusal="No.")])
    arguments = ["run", SECOND.cik, "--llm", "grounded", "--years", "2022-2024", *ONLY_LLM, "--home", home]
    printed = command(*arguments, CORECAST_LLM_MASK=1, CORECAST_LLM_CONCURRENCY=1)
    assert "2022: the reply is not the JSON" in printed and "2023: the model refused" in printed
    assert by_llm(home).filter(cik=SECOND.cik).select("fiscal_year", "method").rows() == [
        (2024, "grounded_masked")
    ]
    assert not re.search(r"Simulated|\b202\d\b", str(server.chats))


def test_a_filing_without_xbrl_gets_its_figures_from_the_statements(server, tmp_path):
    (tmp_path / "old").mkdir()
    paragraphs = "".join(
        f"<table><tr><td>{line.replace('|', '</td><td>')}</td></tr></table>"
        if "|" in line
        else f"<p>{line}</p>"
        for line in f"FORM 10-K\n{TEXT}".split("\n")
    ).replace("</table><table>", "")
    (tmp_path / "old/123456-2004-12-31.htm").write_text(f"<html><body>{paragraphs}</body></html>", "utf-8")
    server.answer = completion(
        answer(
            item("Restructuring charges | 12,480", "12,480", "restructuring"),
            item("Goodwill impairment | 30,000", "30,000", "goodwill_impairment"),
            item("discontinued operations, net of tax | (2,500)", "2,500", "discontinued_operations"),
            net_income=claim("Net loss | $(20,000)", "(20,000)"),
            diluted_eps=claim("Diluted loss per share | $(0.50)", "(0.50)"),
            diluted_shares=claim("Diluted shares | 40,000", "40,000"),
        )
    )
    sources = ["--filings", tmp_path / "old", "--panel", "none", "--home", tmp_path / "home"]
    command("run", *sources, "--llm", "grounded", "--batch", "--select", "*core_readings")
    core = -20e6 + 12.48e6 * 0.65 + 30e6 + 2.5e6
    row = by_llm(tmp_path / "home").select("net_income", "core_earnings", "core_eps", "known_at").row(0)
    assert row == (-20e6, core, pytest.approx(core / 40e6), None) and len(server.batches) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--llm", "grounded"], "only the companies on its command line"),
        ([FIRST.ticker, "--llm", "clever"], "no method 'clever'"),
        ([FIRST.ticker, "--batch"], "need --llm"),
        ([FIRST.ticker, "--llm", "lazy", "--llm-quarters"], "Only grounded reads 10-Qs"),
        ([FIRST.ticker, "--llm", "lazy", "--max-cost", "nan"], "max_cost cannot be"),
        ([FIRST.ticker, "--llm", "lazy", "--select", "fundamentals"], "core_readings"),
        ([SECOND.ticker, "--llm", "lazy", "--max-cost", "$0", *ONLY_LLM], "over the cap"),
    ],
)
def test_a_bad_order_is_refused_before_any_call(home, server, arguments, message):
    assert message in command("run", *arguments, "--home", home, fails=True) and not server.paths


def test_show_prints_each_bridge_as_plain_text(built):
    printed = command("show", FIRST.ticker.lower(), "--home", built[0], COLUMNS=120)
    for words in ("SIMULATED", "grounded method", "“Restructuring | $", "21.0%: the federal statutory rate"):
        assert words in printed
    assert "us-gaap:RestructuringCharges" in printed and "sees only standard tags" in printed
    assert "Rejected: [bold]A fine [2J" in printed and "\x1b" not in printed and ".htm" in printed
    core = (
        corecast.open(built[0])["core_earnings"].filter(core_earnings=pl.col("net_income")).row(0, named=True)
    )
    assert "none tagged" in command(
        "show", f"{core['cik']:010d}", "--year", core["fiscal_year"], "--home", built[0]
    )
    assert "no company 'NOPE'" in command("show", "NOPE", "--home", built[0], fails=True)
    assert "xbrl for 2022 to 2024" in command(
        "show", FIRST.cik, "--year", 1999, "--home", built[0], fails=True
    )


def test_show_imports_nothing_slow():
    code = "import sys, corecast_app.show; print({'dagster', 'openai', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_read_prints_the_evidence_that_is_sent(built):
    home, chats, _ = built
    path = corecast.open(home)["documents"].filter(cik=FIRST.cik, fiscal_year=2024)["path"].item()
    (sent,) = [chat["messages"][1]["content"] for chat in chats if "response_format" in chat]
    assert f"<filing>\n{program('corecast', 'read', home / path, '--evidence')}</filing>" in sent


def test_a_sensor_collects_a_finished_batch_and_sends_nothing(home, server, monkeypatch):
    instance = dg.DagsterInstance.ephemeral()
    monkeypatch.setattr(dg.DagsterInstance, "ephemeral", lambda: instance)
    monkeypatch.setattr(instance, "dispose", lambda: None)
    monkeypatch.setenv("CORECAST_HOME", str(home))
    server.batch_status = "in_progress"
    command(
        "run", SECOND.ticker, "--llm", "grounded,sequential", "--batch", *ONLY_LLM, CORECAST_LLM_BATCH_WAIT=0
    )
    context = dg.build_sensor_context(instance=instance)
    assert isinstance(finished_batches(context), dg.SkipReason)
    server.batch_status = "completed"
    (request,) = finished_batches(context)
    defs().resolve_job_def("build_tables").execute_in_process(
        request.run_config, tags=request.tags, asset_selection=[dg.AssetKey("core_readings")]
    )
    assert corecast.open(home)["core_earnings"].filter(cik=SECOND.cik, method="grounded").height == 1
    assert len(server.batches) == 1


def test_the_schedule_reads_only_if_told_to_and_stays_under_the_months_cap(home, server, monkeypatch):
    context = dg.build_sensor_context(instance=(instance := dg.DagsterInstance.ephemeral()))
    monkeypatch.setenv("CORECAST_HOME", str(home))
    monkeypatch.setenv("CORECAST_NAMED", f"[{SECOND.cik}]")
    monkeypatch.setenv("CORECAST_AS_OF", "2025-12-31")

    def after_build(sensor):
        tags, status = {"dagster/sensor_name": sensor}, dg.DagsterRunStatus.SUCCESS
        instance.add_run(dg.DagsterRun(job_name="build_tables", tags=tags, status=status))
        return scheduled_readings(context)

    def calls_with(dollars):
        monkeypatch.setenv("CORECAST_MONTHLY_COST", str(dollars))
        request = after_build("new_filings")
        defs().resolve_job_def("read_filings").execute_in_process(
            request.run_config, tags=request.tags, asset_selection=[dg.AssetKey("core_readings")]
        )
        return len(server.chats)

    assert isinstance(after_build("new_filings"), dg.SkipReason)
    monkeypatch.setenv("CORECAST_SCHEDULED_LLM", "grounded")
    assert "needs a cap" in command("ui", fails=True)
    assert calls_with(0.001) == 0
    problems = corecast.open(home)["problems"].filter(asset="core_readings", cik=SECOND.cik)
    assert "monthly_cost" in problems["reason"].item()
    assert (calls_with(1), calls_with(1)) == (1, 1) and by_llm(home).filter(cik=SECOND.cik).height == 1
    monkeypatch.setenv("CORECAST_LLM_PARAMETERS", '{"seed": 1}')  # makes every request a new one
    assert calls_with(1) == 1
    assert isinstance(after_build("changed_files"), dg.SkipReason)
