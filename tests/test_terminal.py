import logging

from corecast.pooling.file import result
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
