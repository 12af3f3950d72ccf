"""Requests a second against a local stand-in for EDGAR: `download_rate.py http://127.0.0.1:PORT`."""

import sys
import tempfile
import time
from pathlib import Path

from corecast.sources.client import Client

REQUESTS = 200

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        client = Client("Benchmark benchmark@example.com", sys.argv[1], Path(folder))
        url, began = "https://data.sec.gov/api/xbrl/companyfacts/CIK0000320193.json", time.monotonic()
        client.each(lambda n: client.fetch(url, str(n), Path.stat, None), range(REQUESTS))
        print(f"{REQUESTS / (time.monotonic() - began):.2f} requests a second")
