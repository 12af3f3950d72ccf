"""Time how long one company's newest 10-Q takes to reach its forecast and the report.

uv run python benchmarks/operations/new_report.py HOME companyfacts.zip CIK...

A copy of the home is brought up to date without each company's newest 10-Q. They then come back one a run.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corecast


def without(body, accession):
    company = json.loads(body)
    for concepts in company["facts"].values():
        for concept in concepts.values():
            for facts in concept["units"].values():
                facts[:] = [fact for fact in facts if fact["accn"] != accession]
    return json.dumps(company).encode()


if __name__ == "__main__":
    source, archive, *ciks = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        home, facts = shutil.copytree(source, Path(name, "home")), Path(name, "facts")
        shutil.unpack_archive(archive, facts)
        tables, held_back = corecast.open(home), []
        for cik in map(int, ciks):
            sql = "SELECT arg_max(accession, filed) FROM filings WHERE cik = ? AND form = '10-Q'"
            accession, path = tables.query(sql, [cik]).item(), facts / f"CIK{cik:010d}.json"
            held_back.append((accession, path, body := path.read_bytes()))
            path.write_bytes(without(body, accession))
        run = [Path(sys.executable).with_name("corecast"), "run", "--facts", facts, "--home", home]
        subprocess.run(run, check=True, capture_output=True)
        for accession, path, body in held_back:
            count = "SELECT count(*) FROM forecasts WHERE accession = ?"
            assert not tables.query(count, [accession]).item()
            path.write_bytes(body)
            began = time.time()
            subprocess.run(run, check=True, capture_output=True)
            ended, written = time.time() - began, (home / "report.html").stat().st_mtime - began
            made = tables.query(count, [accession]).item()
            print(f"{accession}: {made} forecasts; report at {written:.1f} s, end at {ended:.1f} s")
