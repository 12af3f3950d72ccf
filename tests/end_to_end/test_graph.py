"""What Dagster is told about the tables is true, and a change to the code redoes only what depends on it."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import dagster as dg
import duckdb
import pytest
import yaml

import corecast
from corecast.demo.edgar_files import write_analysts, write_market, write_prices
from corecast.demo.market import simulate
from corecast.home.tables import TABLES
from corecast.settings import load
from corecast.slices import DIGEST
from corecast.store.warehouse import Warehouse
from corecast_app.definitions import with_plugin
from corecast_resources.partitions import FISCAL_YEARS, year_tags
from homes import RESULTS, assert_same, command, program

pytestmark = pytest.mark.xdist_group("graph")
ROOT = Path(__file__).parents[2]
MARKET = simulate(companies=48, first_year=2015, last_year=2021)
DEFINITIONS = with_plugin(None)
GRAPH = DEFINITIONS.resolve_asset_graph()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A home that holds its own sources, the instance that built it, and the tables that each step read."""
    home = tmp_path_factory.mktemp("graph")
    sources = write_market(MARKET, MARKET[:1], home / "in") | write_prices(MARKET, home / "in")
    (home / "corecast.toml").write_text('models = "corecast,drift,hvz"\nreturn_models = "pls"\n')
    load(home, **sources, **write_analysts(MARKET, home / "in")).save()
    instance, read, query = dg.DagsterInstance.ephemeral(), defaultdict(set), Warehouse.query

    def spy(self, sql, parameters=()):
        try:
            step = dg.OpExecutionContext.get().op.name
        except dg.DagsterInvariantViolationError:
            step = None
        if f"(SELECT {DIGEST}" not in sql:  # which only tells whether the step is to be skipped
            read[step] |= set(re.findall(r"(?:FROM|JOIN) (\w+)", sql)) & set(TABLES)
        return query(self, sql, parameters)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Warehouse, "query", spy)
        for job in ("refresh_sources", "build_tables"):
            launch(home, job=job, instance=instance)
    return home, instance, read


@pytest.fixture
def home(built, tmp_path):
    return shutil.copytree(built[0], tmp_path / "home")


def launch(home, *assets, job="build_tables", settings=None, **options):
    config = {"resources": {"settings": {"config": {"home": str(home), **(settings or {})}}}}
    selection = [dg.AssetKey(name) for name in assets] or None
    return DEFINITIONS.resolve_job_def(job).execute_in_process(config, asset_selection=selection, **options)


def made(result, asset):
    """Each materialised partition's metadata."""
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {
        m.partition: {k: v.value for k, v in m.metadata.items()}
        for m in events
        if m.asset_key.path == [asset]
    }


def latest(instance, asset, year=None):
    found = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[str(year)] if year else None)
    (record,) = instance.fetch_materializations(found, limit=1).records
    return {name: entry.value for name, entry in record.asset_materialization.metadata.items()}


def names(keys):
    return {key.path[-1] for key in keys}


def test_every_table_is_an_asset_and_no_partition_is_missing(built):
    assert names(GRAPH.get_all_asset_keys()) == {*TABLES, "report"}
    for node in (node for node in GRAPH.asset_nodes if node.partitions_def):
        assert built[1].get_materialized_partitions(node.key) == set(FISCAL_YEARS.get_partition_keys())


def test_each_step_reads_the_tables_that_its_edges_name_and_no_others(built):
    for assets in {node.assets_def for node in GRAPH.asset_nodes}:
        own, step = names(assets.keys), assets.node_def.name
        if step not in ("problems", "ledger", "return_simulations"):
            edges = names(parent for key in assets.keys for parent in GRAPH.get(key).parent_keys)
            bookkeeping = {"ledger", "problems", "companies"}  # the IO manager reads these for any table
            bookkeeping |= {"fact_files"} if step == "filing_sections" else set()  # as a build starts
            assert edges - own <= built[2][step] <= edges | own | bookkeeping, step
    writers = set(corecast.open(built[0])["problems"]["asset"])
    assert writers <= names(GRAPH.get(dg.AssetKey("problems")).parent_keys)


def test_a_partition_shows_the_total_and_its_own_rows_and_a_score_is_in_view(built):
    home, instance, _ = built
    rows, shown = corecast.open(home)["core_earnings"], latest(instance, "core_earnings", 2019)
    assert latest(instance, "core_earnings")["dagster/row_count"] == shown["dagster/row_count"] == rows.height
    own = rows.filter(fiscal_year=2019).height
    assert shown["dagster/partition_row_count"] == shown["rows written in this run"] == own
    assert {record.data["fiscal_year"] for record in shown["preview"].records} == {"2019"}
    scores = corecast.open(home)["eval_direction_overall"].filter(
        model="corecast", target="eps_up", segment="all"
    )
    in_view = [
        record.data["mean_auc"] for record in latest(instance, "eval_direction_overall")["scores"].records
    ]
    assert str(round(scores["mean_auc"].item(), 4)) in in_view


@pytest.mark.slow
def test_a_build_with_nothing_new_does_nothing_where_dagster_has_seen_the_last(built, home):
    assert not launch(built[0], instance=built[1]).get_asset_materialization_events()
    launch(home)  # the copy's files have new paths
    elsewhere = launch(home)
    assert made(elsewhere, "eval_direction")[None]["rows written in this run"] == 0
    assert_same(built[0], home)


def test_a_whole_step_is_redone_when_an_input_a_setting_or_its_own_table_changes(built, home):
    def written(**settings):
        result = launch(home, "eval_portfolios", settings=settings)
        return made(result, "eval_portfolios")[None]["rows written in this run"]

    def sql(statement):
        with duckdb.connect(home / "corecast.duckdb") as connection:
            connection.execute(statement)

    assert written(trading_cost=0.01) and written() and not written()
    sql("DELETE FROM hedge_returns")
    assert written()
    assert_same(built[0], home, ["hedge_returns"])
    sql("UPDATE direction_predictions SET probability = 1 - probability")
    assert written()


def test_a_document_that_cannot_be_read_shows_on_its_asset(home):
    document = corecast.open(home)["documents"].row(-1, named=True)
    (home / document["path"]).write_bytes(b"%PDF-1.7\n")
    result = launch(home, "filing_notes", partition_key=str(document["fiscal_year"]))
    for table in ("filing_notes", "filing_sections"):  # the second was not selected, and is written with it
        (reason, *_) = made(result, table)[str(document["fiscal_year"])]["reasons"].records
        assert reason.data["code"] == "unreadable_document" and "PDF" in reason.data["example"]
    checks = launch(home, "filing_sections", partition_key="2015").get_asset_check_evaluations()
    assert {check.check_name: check.passed for check in checks} == {"key": True, "no_errors": False}


@pytest.mark.parametrize("partition", [None, pytest.param("2016", marks=pytest.mark.slow)])
def test_the_manuals_launchpad_config_works_and_the_next_run_restores_the_tables(built, home, partition):
    manual = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
    settings = yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])["resources"]["settings"][
        "config"
    ]
    assets = ("direction_predictions", "earnings_forecasts", "eval_levels")
    result = launch(home, *assets, settings=settings, partition_key=partition)
    assert set(made(result, "direction_predictions")) == set(map(str, range(2020, 2025)))
    assert "hvz" not in corecast.open(home)["eval_levels"]["model"]
    if partition:
        command("run", "--home", home)
        assert_same(built[0], home)


def test_work_that_is_skipped_does_not_show_as_done(home):
    with (home / "corecast.toml").open("a") as file:
        file.write('years = "2020"\n')
    for tags, done in (({"dagster/partition": "2018"}, set()), (year_tags(2019), {"2020"})):
        assert set(made(launch(home, "direction_predictions", tags=tags), "direction_predictions")) == done
    together = DEFINITIONS.resolve_implicit_global_asset_job_def().execute_in_process(
        {"resources": {"settings": {"config": {"home": str(home)}}}},
        asset_selection=[dg.AssetKey("return_simulations"), dg.AssetKey("companies")],
    )
    assert made(together, "companies") and not made(together, "return_simulations")


@pytest.mark.slow
def test_a_run_of_every_asset_writes_a_missing_report(home):
    instance = dg.DagsterInstance.ephemeral()
    launch(home, instance=instance)
    assert not made(launch(home, instance=instance), "report")
    (home / "report.html").unlink()
    assert made(launch(home, instance=instance), "report") and (home / "report.html").is_file()


@pytest.mark.slow
def test_a_selected_step_sees_a_plugins_new_data(home):
    (home / "mine.py").write_text(
        "import pathlib, polars as pl\nfrom sklearn.linear_model import LogisticRegression\n"
        "FEATURES = {'mine': pl.col('cik') % int(pathlib.Path(__file__).with_name('n.txt').read_text())}\n"
        "CLASSIFIERS = {'my_logit': LogisticRegression()}"
    )

    def chances(number):
        (home / "n.txt").write_text(number)
        chosen = ("--plugin", home / "mine.py", "--select", "fundamentals*")
        command("run", *chosen, "--home", home, CORECAST_MODELS="my_logit")
        return corecast.open(home)["direction_predictions"].filter(model="my_logit")["probability"].sort()

    assert not chances("2").equals(chances("7"))


def test_a_failed_check_stays_failed_until_its_own_year_is_run(home):
    with duckdb.connect(home / "corecast.duckdb") as connection:
        connection.execute("UPDATE core_earnings SET core_earnings = 0 WHERE fiscal_year = 2018")
    result = launch(home, "core_earnings", "earnings_forecasts", partition_key="2016", raise_on_error=False)
    (failed,) = (check for check in result.get_asset_check_evaluations() if not check.passed)
    assert (failed.check_name, failed.metadata["their fiscal years"].value) == ("bridge", [2018])
    assert not made(result, "earnings_forecasts")
    assert launch(home, "core_earnings", partition_key="2018").success


@pytest.mark.slow
def test_a_build_alone_does_not_vouch_for_the_sources(home):
    companies = load(home).companies
    companies.write_text(companies.read_text("utf-8").replace("SIM2,", "NEW2,"), "utf-8")
    launch(home)
    command("run", "--home", home)
    assert "NEW2" in corecast.open(home)["companies"]["ticker"]


@pytest.mark.slow
def test_new_words_and_a_new_line_refit_nothing(built, home, tmp_path):
    code = shutil.copytree(ROOT / "platform/corecast", tmp_path / "code/corecast")
    for file, old, new in (
        ("report/scores.py", "out of sample", "on unseen years"),
        ("forecasting/tables.py", "From 0 to 1", "A chance"),
        ("forecasting/quarterly/model.py", "The `corecast` model", "Our own model"),
        ("xbrl/lines/balance_sheet.py", "LINES = {", 'LINES = {"assets_again": line("Assets", "Assets"),'),
    ):
        source = (code / file).read_text("utf-8")
        assert old in source
        (code / file).write_text(source.replace(old, new), "utf-8")
    fits = {path: path.stat().st_mtime_ns for path in home.glob("models/*/*/*/*")}
    printed = program("corecast", "run", "--home", home, PYTHONPATH=code.parent)
    redone = set(re.findall(r"^(\w+): [\d,]+ rows written", printed, re.M))
    assert "fundamentals" in redone
    assert not redone & {
        "xbrl_facts",
        "filing_sections",
        "forecasts",
        "return_predictions",
        "pooled_forecasts",
    }
    assert fits and fits == {path: path.stat().st_mtime_ns for path in home.glob("models/*/*/*/*")}
    lines = corecast.open(home).query("SELECT assets_again, total_assets FROM fundamentals")
    assert lines["assets_again"].equals(lines["total_assets"])
    assert_same(built[0], home, RESULTS)
