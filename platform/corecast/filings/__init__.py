"""Read any 10-K or 10-Q: clean text, Items, notes and XBRL facts. See docs/reading-filings.md."""

from corecast.filings.arelle_audit import audit
from corecast.filings.discovery import find_documents
from corecast.filings.identity import Identity
from corecast.filings.reader import Filing, identify, read_facts, read_filing

__all__ = ["Filing", "Identity", "audit", "find_documents", "identify", "read_facts", "read_filing"]
