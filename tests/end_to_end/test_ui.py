"""`corecast ui`, driven through the requests that its pages send."""

import shutil
import socket
import subprocess

import httpx2
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate
from homes import BIN, assert_same, command, options

eventually = Retrying(stop=stop_after_delay(180), wait=wait_fixed(1), reraise=True)


@pytest.fixture
def ui(tmp_path):
    market = simulate(companies=5, first_year=2019, last_year=2021)
    command("run", *options(write_market(market, market[:1], tmp_path)), "--home", tmp_path / "cli")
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


def test_backfills_from_the_ui_give_the_rows_of_the_command_line(ui, tmp_path):
    def assets():
        nodes = ui("{ assetNodes { assetKey { path } } }")["assetNodes"]
        assert nodes
        return [node["assetKey"] for node in nodes]

    def completed(backfill):
        found = ui(
            "query($id: String!) { partitionBackfillOrError(backfillId: $id) "
            "{ ... on PartitionBackfill { status } } }",
            id=backfill,
        )
        assert found["partitionBackfillOrError"]["status"] == "COMPLETED_SUCCESS"

    keys = eventually(assets)
    runs = ui("{ runsOrError { ... on Runs { results { jobName status } } } }")["runsOrError"]["results"]
    assert {"jobName": "build_tables", "status": "SUCCESS"} in runs  # the command line's run shows here
    launch = """mutation($p: LaunchBackfillParams!) {
        launchPartitionBackfill(backfillParams: $p) { ... on LaunchBackfillSuccess { backfillId } } }"""
    started = ui(launch, p={"assetSelection": keys, "partitionNames": ["2018", "2019", "2020", "2021"]})
    eventually(completed, started["launchPartitionBackfill"]["backfillId"])
    assert_same(tmp_path / "cli", tmp_path / "ui")
