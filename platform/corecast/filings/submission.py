"""From a file to the documents in it that make up the report."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import ftfy.bad_codecs  # noqa: F401  (registers the Windows-1252 codec that browsers use, which takes any byte)
from bs4.dammit import UnicodeDammit

from corecast.base.errors import CorecastError
from corecast.filings.forms import FORMS, form_of

MAX_BYTES = 500_000_000  # unpacked
_OPENING = 5_000  # characters that tell what kind of file or document this is

_TRUNCATED = "it is cut short. Download it again."

_ERROR_PAGE = re.compile(
    r"<title>\s*(?:SEC\.gov\s*\||[45]\d\d\b|Access Denied|EDGAR Search|Inline XBRL Viewer)|<Error>\s*<Code>",
    re.I,
)
_HTML = re.compile(r"<(?:html|body|div|p|font|span|br|tr|td|ul|h[1-6]|!doctype html)[\s/>]", re.I)
_INSTANCE = re.compile(r"<(?:[\w-]+:)?xbrl\s")
_SGML = re.compile(r"<((?:SEC|IMS)-DOCUMENT)>|<(?:SEC|IMS)-HEADER>|<SUBMISSION>|<DOCUMENT>")
_SCHEMAS = {f"EX-101.{kind}" for kind in ("SCH", "CAL", "DEF", "LAB", "PRE", "REF")}
_BINARY = ("<PDF>", "begin 644")
_DOCUMENT = re.compile(r"<DOCUMENT>\s*<TYPE>[ \t]*([^\s<]*)")
_WRAPPED = re.compile(r"\s*<(?:XBRL|XML)>\s*")


class WrongKind(CorecastError):
    """A file that is not a report on a form that the reader takes. `opened` adds what to give instead."""


@dataclass(frozen=True, eq=False)
class Document:
    """One document of a submission, with its unparsed source."""

    type: str | None  # EDGAR's word for it, such as 10-K or EX-13; None outside an SGML wrapper
    source: str
    name: str = ""

    @cached_property
    def format(self) -> Literal["html", "instance", "text"]:
        if _INSTANCE.search(self.source, 0, _OPENING):
            return "instance"
        return "html" if _HTML.search(self.source, 0, _OPENING) else "text"

    @cached_property
    def is_inline(self) -> bool:
        return self.format == "html" and ("/inlineXBRL" in self.source or "<ix:" in self.source)


@dataclass(frozen=True)
class Submission:
    """The parts of an EDGAR submission that make up the report."""

    header: str  # the SGML header; empty for a lone document
    main: Document
    exhibits: list[Document]  # those that can hold a part of the report, or its facts
    schemas: dict[str, str]  # the filer's XBRL schema and linkbases, by file name

    @property
    def tagged(self) -> list[Document]:
        """The documents that hold XBRL facts."""
        return [doc for doc in (self.main, *self.exhibits) if doc.format == "instance" or doc.is_inline]


@contextmanager
def opened(path: str | Path) -> Iterator[Submission]:
    """Open a lone document or a full submission. An error raised while it is open gets the file's name."""
    try:
        yield _load(Path(path))
    except WrongKind as error:
        wanted = " or ".join(f"{form.name}'s" for form in FORMS)
        raise CorecastError(
            f"Cannot read {path}: {error} "
            f"Give a {wanted} HTML or text document, its full submission (.txt) or its XBRL instance."
        ) from None
    except CorecastError as error:
        raise CorecastError(f"Cannot read {path}: {error}") from None


def _load(path: Path) -> Submission:
    source = UnicodeDammit(_read_bytes(path), ["utf-8", "sloppy-windows-1252"]).unicode_markup or ""
    if _ERROR_PAGE.search(source, 0, _OPENING):
        raise CorecastError("it is an error or index page from EDGAR, not a filing. Download it again.")
    header = _SGML.search(source, 0, _OPENING)
    if not header:
        if re.search(r"<html[\s>]", source[:_OPENING], re.I) and not _closes(source, "html|body"):
            raise CorecastError(_TRUNCATED)
        return Submission("", Document(None, source), [], {})
    documents = list(_documents(source))
    if not documents or (header[1] and not _closes(source, header[1])):
        raise CorecastError(_TRUNCATED)
    main, *others = documents
    if main.source.startswith(_BINARY):
        raise WrongKind("its main document is a PDF or another binary file.")
    others = [other for other in others if not other.source.startswith(_BINARY)]
    schemas = {other.name: other.source for other in others if other.type in _SCHEMAS and other.name}
    exhibits = [other for other in others if other.type not in _SCHEMAS]
    return Submission(source[: source.find("<DOCUMENT>")], main, exhibits, schemas)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=file).read(MAX_BYTES + 1)
            else:
                _refuse_size(path.stat().st_size)
                data = file.read()
    except EOFError:
        raise CorecastError(_TRUNCATED) from None
    except (gzip.BadGzipFile, zlib.error):
        raise CorecastError("its gzip data is damaged. Download it again.") from None
    except OSError as error:
        raise CorecastError(f"{str(error.strerror).lower()}. Check the path.") from None
    _refuse_size(len(data))
    if data.startswith(b"%PDF"):
        raise WrongKind("it is a PDF.")
    if b"\0" in data[:_OPENING]:
        raise WrongKind("it is a binary file.")
    if not data or data.isspace():
        raise CorecastError("it is empty. Download it again.")
    return data


def _refuse_size(size: int) -> None:
    if size > MAX_BYTES:
        raise CorecastError(
            f"it is over the limit of {MAX_BYTES:,} bytes unpacked. Give its main document alone."
        )


def _closes(source: str, tag: str) -> bool:
    return re.search(f"</(?:{tag})", source[-20 * _OPENING :], re.I) is not None


def _documents(source: str) -> Iterator[Document]:
    """The main document, and the others that are of use."""
    end = 0
    kept: tuple[str, ...] = ()
    while opening := _DOCUMENT.search(source, end):
        is_main, kind = end == 0, opening[1].upper()
        if is_main:
            form = form_of(kind)
            kept = (form.name, *(f"EX-{number}" for number in ("13", "101", *form.cited_exhibits)))
        end = source.find("</DOCUMENT>", opening.end())
        if end < 0:
            raise CorecastError(_TRUNCATED)
        start = source.find("<TEXT>", opening.end(), end)
        if start > 0 and (is_main or kind.startswith(kept)):
            body = source[start + len("<TEXT>") : end].rstrip().removesuffix("</TEXT>").strip("\r\n")
            if wrapper := _WRAPPED.match(body):
                body = body[wrapper.end() : body.rfind("</")]
            name = re.search(r"<FILENAME>(\w[\w.-]*)", source[opening.end() : start])
            yield Document(kind, body, name[1] if name else "")
