"""Make a small home with the installed corecast, and zip it for test_homes.py. Do that at each release.

PYTHONPATH=tests uv run python tests/released/make_home.py tests/released/VERSION.zip
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import fake_edgar
from core_earnings.test_runs import reader
from homes import program
from llm.scripted import serving

home = Path(tempfile.mkdtemp())
with fake_edgar.serve(fake_edgar.site(fake_edgar.market(3, 2019))) as edgar, serving() as llm:
    llm.answer = reader
    online = {"CORECAST_EDGAR_URL": edgar.url, "CORECAST_CONTACT": fake_edgar.CONTACT, "CORECAST_HOME": home}
    program("corecast", "run", 3, "--panel", "none", **online)
    program("corecast", "run", 1, 2, "--llm", "grounded,sequential,lazy", **online)

# The user has since dropped a company and its downloads, so only the warehouse holds its rows.
settings = home / "corecast.toml"
settings.write_text(re.sub(r"named = .*", "named = [1, 2]", settings.read_text()))
(home / "downloads/companyfacts/CIK0000000003.json.gz").unlink()
for folder in ("downloads/documents/3", "llm/locks", "dagster", "models"):  # the last two hold local paths
    shutil.rmtree(home / folder)
(home / "report.html").unlink()
shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", home)
