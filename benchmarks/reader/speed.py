"""Time the reader and its peers on the same files, in turn, on one core."""

import argparse
import gzip
import os
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from corpus import FILINGS, Peers, manifest, recent

PEERS = ("doc2dict", "secxbrl", "edgartools")
TARGETS = (
    ("read_filing", ("doc2dict", "secxbrl"), 3.5),
    ("read_filing", ("edgartools",), 20),
    ("read_facts", ("secxbrl",), 1),
)


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(groups: dict[str, list[Path]], names: list[str]) -> None:
    if hasattr(os, "sched_setaffinity"):  # before polars starts its threads; the peers inherit it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from corecast.filings import read_facts, read_filing

    peers = Peers()
    with TemporaryDirectory() as folder:
        path = Path(folder, "filing.htm")
        for group, files in groups.items():
            seconds: dict[str, list[float]] = defaultdict(list)
            sizes = []
            for file in [files[-1], *files]:  # the first reading warms up, and does not count
                sizes.append(path.write_bytes(gzip.decompress(file.read_bytes())))
                seconds["read_filing"].append(cpu_seconds(lambda path: read_filing(path).notes, path))
                seconds["read_facts"].append(cpu_seconds(read_facts, path))
                for peer in names:
                    seconds[peer].append(peers.ask(peer, path))
            mean = {name: 1000 * fmean(times[1:]) for name, times in seconds.items()}
            if group == "html":  # no facts to read
                mean = {name: ms for name, ms in mean.items() if name not in ("read_facts", "secxbrl")}
            print(f"\n{len(files)} {group} filings of {fmean(sizes[1:]) / 1e6:.1f} MB: mean CPU ms")
            print(*(f"  {name:12}{ms:8.1f}" for name, ms in mean.items()), sep="\n")
            for ours, theirs, target in TARGETS:
                if timed := [name for name in theirs if name in mean]:
                    ratio = sum(mean[name] for name in timed) / mean[ours]
                    print(f"  {ours} is {ratio:.1f}x as fast as {' + '.join(timed)} (target {target}x)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", nargs="?", type=int, default=4, help="take every nth file (default: 4)")
    parser.add_argument("--recent", action="store_true", help="time the 10-Ks and 10-Qs of recent_filings/")
    parser.add_argument("--no-edgartools", action="store_true", help="leave out the slowest peer")
    options = parser.parse_args()
    groups = (
        recent("10-K", "10-Q")
        if options.recent
        else {kind: [FILINGS / row["file"] for row in manifest(kind)] for kind in ("inline", "html")}
    )
    main(
        {group: files[:: options.step] for group, files in groups.items()},
        [peer for peer in PEERS if not (options.no_edgartools and peer == "edgartools")],
    )
