"""`corecast ui`, driven through the requests that its pages send."""

import shutil
import socket
import subprocess

import httpx2
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate
from homes import BIN, assert_same, options, program

eventually = Retrying(stop=stop_after_delay(180), wait=wait_fixed(1), reraise=True)


@pytest.fixture
def ui(tmp_path):
    market = simulate(companies=5, first_year=2019, last_year=2021)
    program(
        "corecast", "run", *options(write_market(market, market[:1], tmp_path)), "--home", tmp_path / "cli"
    )
    shutil.copytree(tmp_path / "cli", tmp_path / "ui", ignore=shutil.ignore_patterns("corecast.duckdb"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def ask(query, **variables):
        reply = httpx2.post(
            f"http://127.0.0.1:{port}/graphql", json={"query": query, "variables": variables}, timeout=60
        )
        return reply.json()["data"]

    with subprocess.Popen([BIN / "corecast", "ui", "--port", str(port), "--home", tmp_path / "ui"]) as server:
        try:
            yield ask
        finally:
            server.terminate()


def test_the_ui_gives_the_rows_of_the_command_line(ui, tmp_path):
    def runs():
        found = ui("{ runsOrError { ... on Runs { results { jobName status } } } }")["runsOrError"]
        return {(run["jobName"], run["status"]) for run in found["results"]}

    def finished():
        assert {status for _, status in runs()} <= {"SUCCESS", "FAILURE"}

    def materialize(**tags):
        launch = "mutation($p: ExecutionParams!) { launchRun(executionParams: $p) { __typename } }"
        parameters = {
            "selector": {
                "repositoryLocationName": "corecast_app.definitions",
                "repositoryName": "__repository__",
                "jobName": "__ASSET_JOB",
            },
            "executionMetadata": {"tags": [{"key": f"dagster/{k}", "value": v} for k, v in tags.items()]},
        }
        assert ui(launch, p=parameters)["launchRun"]["__typename"] == "LaunchRunSuccess"
        eventually(finished)

    assert ("build_tables", "SUCCESS") in eventually(runs)  # the command line's run shows here
    materialize(asset_partition_range_start="2018", asset_partition_range_end="2020")
    materialize(partition="2021")
    assert_same(tmp_path / "cli", tmp_path / "ui")
