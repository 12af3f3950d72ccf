"""Each file is read back by another library than the one that wrote it."""

import csv
import shutil
import subprocess
from datetime import date, datetime

import duckdb
import numpy as np
import openpyxl
import polars as pl
import pyarrow.parquet as pq
import pyreadstat
import pytest

from corecast import CorecastError
from corecast.export import excel
from corecast.export.files import FORMATS
from corecast.export.latex import escape
from corecast.export.stata import variable
from corecast.home.tables import TABLES

FORMULAS = ["=cmd()", "+1", "@x", "-2+3", " =1+1", "\t=1"]
TEXTS = [
    *FORMULAS,
    *("https://example.com/a_b?c=1#d", "<script>", "5% & $x^2$ ~", r"\input{x}", "{=1}", "[1] *", "007"),
    *("<r><t>a</t></r>", 'a,"b";\nc', "日本 ≥ é 😀"),
]
LOSSLESS = [".parquet", ".xlsx", ".dta"]


def read(path):
    """Dicts, with None for what is missing."""
    match path.suffix.lower():
        case ".csv":
            with path.open(encoding="utf-8", newline="") as file:
                return list(csv.DictReader(file))
        case ".parquet":
            return duckdb.connect().sql("FROM read_parquet(?)", params=[str(path)]).pl().to_dicts()
        case ".dta":
            rows = pyreadstat.read_dta(path, output_format="polars")[0].to_dicts()
            return [{name: None if value == "" else value for name, value in row.items()} for row in rows]
    head, *rows = openpyxl.load_workbook(path).worksheets[0].values
    days = ([v.date() if isinstance(v, datetime) else v for v in row] for row in rows)
    return [dict(zip(head, row, strict=True)) for row in days]


def items(**columns):
    rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    return [{"cik": 7, "accession": "a", "fiscal_year": 2020, "position": n} | r for n, r in enumerate(rows)]


@pytest.mark.parametrize("suffix", [*LOSSLESS, ".CSV"])
def test_numbers_keep_every_bit_and_nulls_stay_missing(fill, tmp_path, suffix):
    random = np.random.default_rng(0)
    amounts = [None, 0.1 + 0.2, -5.0, *(random.normal(size=200) * 10.0 ** random.integers(-20, 20, 200))]
    fill(core_adjustments=items(amount=amounts)).export("core_adjustments", path := tmp_path / f"a{suffix}")
    rows = read(path)
    if suffix == ".CSV":
        assert [float(row["amount"]) if row["amount"] else None for row in rows] == amounts
        assert rows[0]["period_end"] == "2021-01-02"
    else:
        assert [row["amount"] for row in rows] == amounts
        first = [7, "BRK-B", "Nestlé & Söhne", 2020, date(2021, 1, 2), date(2020, 12, 31), "a", None, 0]
        assert list(rows[0].values())[:9] == first


@pytest.mark.parametrize("suffix", LOSSLESS)
def test_text_comes_back_as_it_was(fill, tmp_path, suffix):
    texts = [*TEXTS, None, "é" * 30_000]
    fill(core_adjustments=items(evidence=texts)).export("core_adjustments", path := tmp_path / f"a{suffix}")
    assert [row["evidence"] for row in read(path)] == texts
    if suffix == ".xlsx":
        cells = [cell for row in openpyxl.load_workbook(path).worksheets[0] for cell in row]
        assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_csv_disarms_formulas_and_nothing_else(fill, tmp_path):
    done = fill(core_adjustments=items(evidence=TEXTS)).export("core_adjustments", path := tmp_path / "a.csv")
    assert done.notes[0].startswith("Text in evidence that")
    assert [row["evidence"] for row in read(path)] == ["'" * (text in FORMULAS) + text for text in TEXTS]


def test_odd_dates_and_missing_flags_survive(fill, tmp_path):
    days = [date(201, 12, 31), date(1899, 1, 1), date(3012, 6, 30), None]
    tables = fill(
        xbrl_facts=[{"cik": 7, "concept": str(n), "period_end": day} for n, day in enumerate(days)],
        companies=[{"cik": 7_770_000_001, "named": True}],
    )
    for suffix in LOSSLESS:
        tables.export("xbrl_facts", path := tmp_path / f"a{suffix}")
        assert [str(row["period_end"]) for row in read(path)] == list(map(str, days))
        tables.export("companies", path)
        assert [(r["cik"], r["named"]) for r in read(path)] == [(3, None), (7, None), (7_770_000_001, True)]


def test_labels(fill, tmp_path):
    tables, label = fill(core_adjustments=items(amount=[1.0])), "tax_effect over amount"
    for suffix in FORMATS:
        tables.export("core_adjustments", tmp_path / f"a{suffix}")
    assert pq.read_schema(tmp_path / "a.parquet").field("tax_rate").metadata[b"description"] == label.encode()
    assert ("tax_rate", "DOUBLE", label) in openpyxl.load_workbook(tmp_path / "a.xlsx")["dictionary"].values
    assert r"tax\_rate: tax\_effect over amount." in (tmp_path / "a.tex").read_text(encoding="utf-8")
    labels = pyreadstat.read_dta(tmp_path / "a.dta")[1].column_names_to_labels
    assert labels["tax_rate"] == label
    assert len(labels["evidence"]) == 80 and labels["evidence"].endswith("...")


@pytest.mark.parametrize("simulated", [True, False])
def test_simulated_data_says_so_in_every_format(fill, tmp_path, simulated):
    tables = fill(companies=[{"cik": 9, "simulated": simulated}], eval_levels=[{"model": "m", "n": 1}])
    for suffix in FORMATS:
        tables.export("eval_levels", path := tmp_path / f"a{suffix}", columns="n")
        if suffix == ".tex":
            assert (r"\caption{SIMULATED" in path.read_text(encoding="utf-8")) == simulated
        else:
            assert bool(read(path)[0].get("simulated")) == simulated


def test_stata_names_are_legal_and_distinct(fill, tmp_path):
    names = ["long", "a.b", *(f"us-gaap:{'Long' * 25}{end}" for end in ("", ".lag", ".change"))]
    rows = [{"cik": 7, "fiscal_year": 2020, "feature": name, "value": n} for n, name in enumerate(names)]
    fill(xbrl_features=rows).export(
        "xbrl_features", path := tmp_path / "a.dta", wide=True, where={"feature": "*"}
    )
    assert [read(path)[0][variable(name)] for name in names] == [0, 1, 2, 3, 4]
    assert all(len(variable(name)) <= 32 and variable(name).isidentifier() for name in names)
    labels = pyreadstat.read_dta(path)[1].column_names_to_labels
    assert labels["_long"] == "long" and labels[variable(names[3])].endswith("Long.lag")


@pytest.mark.parametrize(
    ("suffix", "columns", "message"),
    [
        (".xlsx", {"evidence": [None, "😀" * 16_384]}, "32,768 characters"),
        (".xlsx", {"amount": [1.0] * 4}, "4 rows"),
        (".tex", {"amount": [1.0] * 10_001}, "10,001 rows"),
        (".tex", {"evidence": ["a" * 1501]}, "1,501 characters"),
        (".dta", {"amount": [np.inf]}, "infinity"),
    ],
)
def test_what_does_not_fit_is_refused_and_the_old_file_stays(
    fill, tmp_path, monkeypatch, suffix, columns, message
):
    monkeypatch.setitem(excel.SHEET, "rows", 3)
    old = fill().export("companies", path := tmp_path / f"a{suffix}").path.read_bytes()
    with pytest.raises(CorecastError, match=message):
        fill(core_adjustments=items(**columns)).export("core_adjustments", path)
    assert path.read_bytes() == old and {each.name for each in tmp_path.iterdir()} == {"home", path.name}


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_same_rows_give_the_same_bytes(fill, tmp_path, suffix):
    tables = fill(core_adjustments=items(evidence=TEXTS))
    tables.export("core_adjustments", first := tmp_path / f"a{suffix}")
    with duckdb.connect(tables.path) as connection:
        connection.execute("DELETE FROM core_adjustments")
    fill(core_adjustments=items(evidence=TEXTS)[::-1]).export("core_adjustments", tmp_path / f"b{suffix}")
    assert first.read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_latex_spells_out_markup():
    assert escape(r"\input{x} 5% A&B_c ≥") == (
        r"\textbackslash{}input\{x\} 5\% A\&B\_c \textless{}U+2265\textgreater{}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(fill, tmp_path):
    every = [
        "".join(map(chr, range(start, start + 32))) for start in (*range(0, 640, 32), *range(8192, 8512, 32))
    ]
    tables = fill(
        core_adjustments=items(evidence=[*TEXTS, *every]),
        eval_importance=[{"target": text, "importance": -0.5} for text in TEXTS],
    )
    names = ["core_adjustments", "eval_importance", "fundamentals"]
    for name in names:
        tables.export(name, tmp_path / f"{name}.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[margin=1in]{geometry}\usepackage{booktabs,longtable}\begin{document}"
        + "".join(rf"\input{{{name}}}" for name in names)
        + r"\typeout{tables: \thetable}\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode(errors="replace")
    assert b"tables: 3" in done.stdout


def test_no_declared_column_is_renamed_for_stata():
    assert not [name for table in TABLES.values() for name in table.columns if variable(name) != name]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_replaces_only_an_export(fill, tmp_path, suffix):
    tables = fill(xbrl_features=[{"cik": 7, "fiscal_year": 2020, "feature": "roa", "value": 0.1}])
    path = tmp_path / f"a{suffix}"
    tables.export("xbrl_features", path, wide=True)
    tables.export("companies", path)
    tables.export("fundamentals", path, columns="revenue")
    for _ in range(2):
        tables.export("companies", path, columns="sic")

    mine = pl.DataFrame({"cik": [7], "name": ["Kiln"], "ticker": ["KLN"]})
    writers = {".csv": mine.write_csv, ".parquet": mine.write_parquet, ".xlsx": mine.write_excel}
    writers |= {".dta": mine.to_pandas().to_stata, ".tex": lambda path: path.write_text("My paper")}
    writers[suffix](path)
    before = path.read_bytes()
    with pytest.raises(CorecastError, match="is not a corecast export"):
        tables.export("fundamentals", path)
    assert path.read_bytes() == before


def test_no_export_joins_a_folder_of_prices(fill):
    tables = fill()
    (tables.home / "prices/us").mkdir(parents=True)
    (tables.home / "corecast.toml").write_text('prices = "prices"\nfilings = "."')
    with pytest.raises(CorecastError, match=r"folder that is an input of this home \(--prices\)"):
        tables.export("companies", tables.home / "prices/us/new.csv")
    assert tables.export("companies", tables.home / "new.csv").rows == 2
