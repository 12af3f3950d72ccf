"""Load a filing in Arelle, offline."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corecast.base.errors import CorecastError
from corecast.filings import transforms
from corecast.filings.facts import UNKNOWN, FactTable, dimensions_text, standard_prefix, unit_text
from corecast.filings.submission import Submission

UNLOADED = ("IOerror", "FileNotLoadable")  # Arelle's codes for a file that it could not get
_SCHEMA = re.compile(r"schemaRef[^>]+href=[\"']([\w.-]+)\.xsd")


@contextmanager
def arelle_model(path: Path, submission: Submission, taxonomy: Path | None, validate: bool) -> Iterator[Any]:
    """Arelle's model of the filing, and its log. Arelle allows one of these at a time in a process."""
    # Slow to import, and seldom needed.
    from arelle.api.Session import Session  # type: ignore[import-untyped]
    from arelle.RuntimeOptions import RuntimeOptions  # type: ignore[import-untyped]

    with TemporaryDirectory() as folder, Session() as session:
        entries = _write_files(path, submission, Path(folder))
        is_set = len(entries) > 1
        session.run(
            RuntimeOptions(
                entrypointFile=json.dumps([{"ixds": [{"file": e} for e in entries]}])
                if is_set
                else entries[0],
                plugins=transforms.__file__ + "|inlineXbrlDocumentSet" * is_set,
                cacheDirectory=_cache_folder(taxonomy) if taxonomy else str(Path(folder, "cache")),
                internetConnectivity="offline",
                disablePersistentConfig=True,
                keepOpen=True,
                validate=validate,
                logFile="logToBuffer",
                logLevel="WARNING",
            )
        )
        yield session.get_models()[0], json.loads(session.get_logs("json"))["log"]


def lacks_taxonomy(model: Any) -> bool:
    """Whether Arelle failed to load the schema or taxonomy.

    It raises nothing then: an instance loses its facts, and inline facts lose their concepts.
    """
    return not model.facts or any(code in UNLOADED for code in model.errors)


def arelle_facts(model: Any) -> FactTable:
    """The model's facts, with none of our own parsing."""
    table = FactTable()
    for fact in sorted({*model.facts, *model.factsInInstance}, key=lambda fact: fact.objectIndex):
        if (context := fact.context) is None or (fact.unitID and fact.unit is None):
            continue
        members = [(_name(axis), _member(value)) for axis, value in context.qnameDims.items()]
        start = context.startDatetime.date() if context.isStartEndPeriod else None
        end = None if context.isForeverPeriod else (context.endDatetime - timedelta(seconds=1)).date()
        sides = (
            [[measure.localName for measure in side] for side in fact.unit.measures] if fact.unitID else None
        )
        key = (_name(fact.qname), unit_text(sides) if sides else None, (start, end, dimensions_text(members)))
        try:
            value = None if fact.isNil else fact.value
        except Exception as error:  # Arelle's transforms raise classes of their own, with no common base
            table.add_unreadable(key, repr(error))
            continue
        if value is None:
            table.add(key, UNKNOWN)
        elif sides:
            table.add_number(key, value, fact.decimals)
        else:
            table.add_markup(key, value)
    return table


def _member(value: Any) -> str:
    return (
        _name(value.prefixedNameQname(value.stringValue.strip())) if value.isExplicit else value.stringValue
    )


def _name(qname: Any) -> str:
    return f"{standard_prefix(qname.namespaceURI, qname.prefix)}:{qname.localName}"


def _write_files(path: Path, submission: Submission, folder: Path) -> list[str]:
    """Write the tagged documents, and the filer's schema and linkbases from the submission or beside it."""
    entries = {
        f"document{number}.{'htm' if doc.is_inline else 'xml'}": doc.source.lstrip().encode()
        for number, doc in enumerate(submission.tagged)
    }
    files = {Path(name).name: source.encode() for name, source in submission.schemas.items()}
    if schema := _SCHEMA.search(submission.tagged[0].source):
        beside = [file for file in path.parent.glob(f"{schema[1]}*") if file.suffix in (".xsd", ".xml")]
        files = {file.name: file.read_bytes() for file in beside} | files
    for name, content in (files | entries).items():
        if b"<!ENTITY" in content:
            raise CorecastError(
                "its XML declares entities, which EDGAR forbids. Download it again from EDGAR."
            )
        (folder / name).write_bytes(content)
    return [str(folder / name) for name in entries]


def _cache_folder(taxonomy: Path) -> str:
    if taxonomy.is_dir():
        return str(taxonomy.resolve())
    if not zipfile.is_zipfile(taxonomy):
        raise CorecastError(
            f"the taxonomy {taxonomy} is no folder or zip. Give a copy of Arelle's web cache."
        )
    return _unpacked(taxonomy.resolve()).name


@cache
def _unpacked(archive: Path) -> TemporaryDirectory[str]:
    """A folder with the zip's contents. It is unpacked once, and removed when the process ends."""
    folder = TemporaryDirectory()
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder.name)
    return folder
