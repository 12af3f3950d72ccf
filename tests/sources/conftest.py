from datetime import date

import pytest

import fake_edgar
from corecast.sources import pacing
from corecast.sources.client import Client
from corecast.sources.edgar import Edgar

MARKET = fake_edgar.market(12)
SITE = fake_edgar.site(MARKET)


@pytest.fixture
def market():
    return MARKET


@pytest.fixture
def server():
    with fake_edgar.serve(dict(SITE)) as server:
        yield server


@pytest.fixture
def new_edgar(server, tmp_path, monkeypatch):
    """Each call is a new run on the same downloads, with no waiting."""
    monkeypatch.setattr(pacing, "RATE", 10_000)

    def new(today=date(2023, 1, 1), url=server.url, contact=fake_edgar.CONTACT):
        return Edgar(Client(contact, url, tmp_path / "downloads", first_pause=0.001), today)

    return new
