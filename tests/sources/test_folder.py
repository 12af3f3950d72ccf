from types import SimpleNamespace

import polars as pl

from corecast import settings
from corecast.sources.catalog import Sources
from corecast.sources.documents import documents
from corecast.sources.tables import DOCUMENTS


def test_a_10q_in_the_folder_is_left_out_with_a_problem(tmp_path):
    (folder := tmp_path / "filings").mkdir()
    (folder / "42-2023-06-30.htm").write_text("<html><body><p>FORM 10-Q</p></body></html>")
    sources = Sources(settings.load(tmp_path / "home", filings=folder))
    update = documents(
        sources, SimpleNamespace(map=map), pl.DataFrame(schema=DOCUMENTS.schema), pl.DataFrame()
    )
    assert update.rows.is_empty()
    assert update.problems["code"].to_list() == ["unreadable_document"]
    assert "it is of type 10-Q, not a 10-K. Give a 10-K's HTML" in update.problems["reason"][0]
