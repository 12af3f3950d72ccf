"""Time the reader and its peers on the same files, in turn, on one core: `speed.py [EVERY_NTH_FILE]`."""

import gzip
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import FILINGS, Peers, manifest

TARGETS = (
    ("read_filing", ("doc2dict", "secxbrl"), 3),
    ("read_filing", ("edgartools",), 20),
    ("read_facts", ("secxbrl",), 1),
)


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(step: int) -> None:
    if hasattr(os, "sched_setaffinity"):  # before polars starts its threads; the peers inherit it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from corecast.filings import read_facts, read_filing

    peers = Peers()
    with TemporaryDirectory() as folder:
        path = Path(folder, "filing.htm")
        for kind in ("inline", "html"):
            warm_up, *rows = manifest(kind)
            seconds: dict[str, list[float]] = defaultdict(list)
            for row in [warm_up, *rows[::step]]:
                path.write_bytes(gzip.decompress((FILINGS / row["file"]).read_bytes()))
                seconds["read_filing"].append(cpu_seconds(lambda path: read_filing(path).notes, path))
                seconds["read_facts"].append(cpu_seconds(read_facts, path))
                for peer in ("doc2dict", "secxbrl", "edgartools"):
                    seconds[peer].append(peers.ask(peer, path))
            sizes = [int(row["bytes"]) for row in rows[::step]]
            mean = {name: 1000 * sum(times[1:]) / len(sizes) for name, times in seconds.items()}
            print(f"\n{len(sizes)} {kind} filings of {sum(sizes) / len(sizes) / 1e6:.1f} MB: mean CPU ms")
            if kind == "html":  # no facts to read
                del mean["read_facts"], mean["secxbrl"]
            print(*(f"  {name:12}{ms:8.1f}" for name, ms in mean.items()), sep="\n")
            for ours, theirs, target in TARGETS:
                if names := [name for name in theirs if name in mean]:
                    ratio = sum(mean[name] for name in names) / mean[ours]
                    print(f"  {ours} is {ratio:.1f}x as fast as {' + '.join(names)} (target {target}x)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
