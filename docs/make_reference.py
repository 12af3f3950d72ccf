"""Write the pages that derive from the code: `uv run python docs/make_reference.py`."""

from pathlib import Path

from corecast.home.tables import TABLES
from corecast.settings import Settings
from corecast.store.codes import Code

GENERATED = "<!-- Written by docs/make_reference.py. -->\n"


def data_dictionary() -> str:
    lines = [GENERATED, "# Data dictionary\n", "Money is in US dollars. What is unknown is null, never zero."]
    for table in TABLES.values():
        lines += [f"\n## `{table.name}`\n", table.description]
        if table.written_with:
            lines.append(
                f"It is written with `{table.written_with.name}`, under which its problems are listed."
            )
        if table.key:
            unit = ", ".join(table.unit) or "the whole table"
            lines.append(f"Key: {', '.join(table.key)}. A write replaces: {unit}.")
        lines += ["\n| Column | Type | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {column.sql_type} | {column.description} |"
            for name, column in table.columns.items()
            if not name.endswith(("_prior", "_concept")) or name.startswith("revenue")
        ]
        if table.name == "fundamentals":
            lines.append("\nEvery line has a `_prior` and a `_concept` column, as `revenue` does.")
        if table.name == "problems":
            lines += ["\n### Codes\n", "| Code | Severity | Meaning |", "|---|---|---|"]
            lines += [f"| `{code}` | {code.severity} | {code.meaning} |" for code in Code]
    return "\n".join(lines) + "\n"


def settings() -> str:
    lines = [
        GENERATED,
        "# Settings\n",
        "An option comes first, then a variable such as `CORECAST_PANEL`, then `corecast.toml` in the home.",
        "The home is `--home`, `CORECAST_HOME` or `./corecast-data`. The file's paths are relative to it.",
        "\n| Setting | Default | Meaning |",
        "|---|---|---|",
    ]
    for name, field in Settings.model_fields.items():
        default = "" if field.is_required() or field.default in (None, []) else f"`{field.default}`"
        lines.append(f"| `{name}` | {default} | {field.description} |")
    return "\n".join(lines) + "\n"


PAGES = {"data-dictionary.md": data_dictionary, "settings.md": settings}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
