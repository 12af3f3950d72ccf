"""From a file to the documents in it that make up the annual report."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import ftfy.bad_codecs  # noqa: F401  (registers the Windows-1252 codec that browsers use, which takes any byte)
from bs4.dammit import UnicodeDammit

from corecast.errors import CorecastError

MAX_BYTES = 500_000_000  # unpacked
OPENING = 5_000  # characters that tell what kind of file or document this is

TRUNCATED = "it is cut short. Download it again."
NEXT_STEP = "Give a 10-K's HTML or text document, its full submission (.txt) or its XBRL instance."

_ERROR_PAGE = re.compile(
    r"<title>\s*(?:SEC\.gov\s*\||[45]\d\d\b|Access Denied|EDGAR Search|Inline XBRL Viewer)|<Error>\s*<Code>",
    re.I,
)
_HTML = re.compile(r"<(?:html|body|div|p|font|span|br|tr|h[1-6]|!doctype html)[\s/>]", re.I)
_INSTANCE = re.compile(r"<(?:[\w-]+:)?xbrl\s")
_DOCUMENT = re.compile(r"<DOCUMENT>\s*<TYPE>[ \t]*([^\s<]*)")
_WRAPPED = re.compile(r"\s*<(?:XBRL|XML)>\s*")


@dataclass(frozen=True)
class Document:
    type: str | None  # EDGAR's word for it, such as 10-K or EX-13; None outside an SGML wrapper
    source: str

    @property
    def format(self) -> Literal["html", "instance", "text"]:
        if _INSTANCE.search(self.source, 0, OPENING):
            return "instance"
        return "html" if _HTML.search(self.source, 0, OPENING) else "text"


@dataclass(frozen=True)
class Submission:
    header: str  # the SGML header; empty for a lone document
    main: Document
    exhibits: list[Document]


def load(path: Path) -> Submission:
    """Read a lone document or a full submission. An error's message continues "Cannot read FILE: "."""
    source = UnicodeDammit(_read_bytes(path), ["utf-8", "sloppy-windows-1252"]).unicode_markup or ""
    if _ERROR_PAGE.search(source, 0, OPENING):
        raise CorecastError("it is an error or index page from EDGAR, not a filing. Download it again.")
    header, wrapped, _ = source[: OPENING * 200].partition("<DOCUMENT>")
    is_submission = bool(re.search(r"<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>", header[:OPENING]))
    if not wrapped and not is_submission:
        if re.search(r"<html[\s>]", source[:OPENING], re.I) and not _closes(source, "html|body"):
            raise CorecastError(TRUNCATED)
        return Submission("", Document(None, source), [])
    documents = list(_documents(source))
    opened = re.search(r"<((?:SEC|IMS)-DOCUMENT)>", header)
    if not documents or (opened and not _closes(source, opened[1])):
        raise CorecastError(TRUNCATED)
    if documents[0].source.startswith("<PDF>"):
        raise CorecastError(f"its main document is a PDF. {NEXT_STEP}")
    return Submission(header, documents[0], documents[1:])


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            data = stream.read(MAX_BYTES + 1)
    except EOFError:
        raise CorecastError(TRUNCATED) from None
    except (gzip.BadGzipFile, zlib.error):
        raise CorecastError("its gzip data is damaged. Download it again.") from None
    except OSError as error:
        raise CorecastError(f"{str(error.strerror).lower()}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise CorecastError(
            f"it unpacks to more than the limit of {MAX_BYTES:,} bytes. Give the filing's main document alone."
        )
    if data.startswith(b"%PDF"):
        raise CorecastError(f"it is a PDF. {NEXT_STEP}")
    if b"\0" in data[:OPENING]:
        raise CorecastError(f"it is a binary file. {NEXT_STEP}")
    if not data or data.isspace():
        raise CorecastError("it is empty. Download it again.")
    return data


def _closes(source: str, tag: str) -> bool:
    return re.search(f"</(?:{tag})", source[-20 * OPENING :], re.I) is not None


def _documents(source: str) -> Iterator[Document]:
    """The main document, and the exhibits that can hold a part of the report or its facts."""
    end = 0
    while opening := _DOCUMENT.search(source, end):
        is_main, kind = end == 0, opening[1].upper()
        start, end = source.find("<TEXT>", opening.end()), source.find("</DOCUMENT>", opening.end())
        if end < 0:
            raise CorecastError(TRUNCATED)
        if 0 < start < end and (is_main or kind.startswith(("EX-13", "EX-99", "EX-101.INS", "10-K"))):
            body = source[start + len("<TEXT>") : end].rstrip().removesuffix("</TEXT>").strip("\r\n")
            if wrapper := _WRAPPED.match(body):
                body = body[wrapper.end() : body.rfind("</")]
            if is_main or not body.startswith(("<PDF>", "begin 644")):
                yield Document(kind, body)
