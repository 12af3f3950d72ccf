"""CPU time to turn a company's JSON into columns, against edgartools, on every fifth file of an archive.

uv run --with edgartools==6.6.0 python benchmarks/operations/parse_facts.py companyfacts.zip
"""

import os
import sys
import time
import zipfile

import msgspec

os.environ["POLARS_MAX_THREADS"] = "1"

from edgar.entity.parser import EntityFactsParser

from corecast.sources.companyfacts import parse

PARSERS = {
    "corecast": parse,
    "edgartools, to objects only": lambda cik, body: EntityFactsParser.parse_company_facts(
        msgspec.json.decode(body)
    ),
}

if __name__ == "__main__":
    seconds = dict.fromkeys(PARSERS, 0.0)
    with zipfile.ZipFile(sys.argv[1]) as archive:
        names = archive.namelist()[::5]
        for name in names:
            body = archive.read(name)
            for label, parser in PARSERS.items():
                began = time.process_time()
                parser(int(name[3:13]), body)
                seconds[label] += time.process_time() - began
    for label, spent in seconds.items():
        print(f"{label}: {1000 * spent / len(names):.1f} ms a company, {spent / seconds['corecast']:.1f}x")
