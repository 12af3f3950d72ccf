import pytest

from corecast.filings.number_words import number_words


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("None", 0),
        ("zero", 0),
        ("12", 12),
        ("nineteen", 19),
        ("Sixty-six", 66),
        ("one hundred and five", 105),
        ("twelve hundred", 1200),
        ("two million, three hundred forty thousand and one", 2_340_001),
    ],
)
def test_words_give_their_number(text, value):
    assert number_words(text) == str(value)


@pytest.mark.parametrize(
    "text", ["", "several", "one two", "twenty ten", "third", "one thousand two thousand"]
)
def test_other_words_are_refused(text):
    with pytest.raises(ValueError, match="not a number"):
        number_words(text)
