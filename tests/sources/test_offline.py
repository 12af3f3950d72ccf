import shutil
from datetime import date

import pytest

import fake_edgar
from corecast import CorecastError, settings
from corecast.sources.catalog import Sources
from corecast.sources.panel import choose_panel


def test_copied_downloads_stand_in_for_edgar(tmp_path):
    def gather(home, **options):
        edgar = Sources(settings.load(tmp_path / home, **options)).edgar
        panel, failed = choose_panel(edgar, 2)
        return panel, failed, [edgar.facts(cik).read_bytes() for cik in sorted(panel)]

    day = date(2012, 12, 31)
    with fake_edgar.serve(fake_edgar.site(fake_edgar.market(3, 2009, 2011))) as server:
        theirs = gather("author", as_of=day, contact=fake_edgar.CONTACT, edgar_url=server.url)
        shutil.copytree(tmp_path / "author/downloads", tmp_path / "other/downloads")
        server.requests.clear()
        assert theirs[0] and gather("other", as_of=day, offline=True, edgar_url=server.url) == theirs
        with pytest.raises(CorecastError, match="Set as_of"):
            gather("other", offline=True, edgar_url=server.url)
        assert not server.requests
