import logging

from corecast.pooling.file import result
from corecast_app import cli
from homes import command

NAME = "%s[/x]\x1b[2J.csv"


def test_errors_and_log_lines_stay_text(monkeypatch):
    pool = result.pool

    def noted(file, **options):
        logging.getLogger("corecast").warning("Reading %s", file)
        return pool(file, **options)

    monkeypatch.setattr(result, "pool", noted)
    printed = command("pool", NAME, fails=True)
    assert printed.count("%s[/x] [2J.csv") == 2 and "\x1b" not in printed


def test_a_filing_is_printed_as_text(tmp_path, capsysbinary):
    (path := tmp_path / "a.htm").write_text("<p>FORM 10-K</p><p>Sales &#27;[2Jrose &#x202e;well.</p>")
    cli.read(path)
    printed = capsysbinary.readouterr().out.decode()
    assert "[2Jrose" in printed and not {"\x1b", "\u202e"} & set(printed)
