"""Time and peak memory as a real filing grows by repeating its body, each size in its own process."""

import gzip
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import FILINGS

from corecast.filings import read_filing

SAMPLE = FILINGS / "1318605-2024-12-31.htm.gz"

if sys.argv[1:]:
    read_filing(SAMPLE)  # the imports
    start = time.process_time()
    _ = read_filing(sys.argv[1]).notes  # which need all else
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{Path(sys.argv[1]).stat().st_size / 1e6:5.0f} MB: {seconds:5.2f} s, peak {peak:5.0f} MB")
else:
    source = gzip.decompress(SAMPLE.read_bytes()).decode()
    first, last = (
        source.index("</div>", source.index("</ix:header>")) + len("</div>"),
        source.rindex("</body>"),
    )
    with TemporaryDirectory() as folder:
        for copies in (2, 11, 22, 44):
            (path := Path(folder, "large.htm")).write_text(
                source[:first] + source[first:last] * copies + source[last:]
            )
            subprocess.run([sys.executable, __file__, path], check=True)
