import pytest
from nlgc.compiler.meaning.secrets import find_leaks


@pytest.mark.parametrize(
    ("value", "text", "leaked"),
    [
        ("Ann Quux", "Sent to annquux.", ["annquux"]),
        ("Ann Quux", "Sent to ANN, or mrsquux_1.", ["ANN", "mrsquux"]),
        ("Ann Quux", "Sent to a.n.n.", ["a", "n", "n"]),
        ("Al Bo", "Sent to boal.", ["boal"]),
        ("Zoë Groß", "Sent to Zoe\u0308 GROSS, or ｚｏｅ.", ["Zoe\u0308", "GROSS", "ｚｏｅ"]),
        ("4929 8812", "Card 49-29-88-12, or x8812.", ["49", "29", "88", "12", "8812"]),
        ("7", "7 of 17", ["7"]),
        ("Ann Quux", "It cannot be planned.", []),
        ("Theo Quux", "Try the other one.", []),
        ("", "Anything.", []),
    ],
)
def test_a_value_is_found_in_any_spelling(value, text, leaked):
    assert [text[start:end] for start, end in find_leaks(text, [value])] == leaked


def test_public_words_are_no_leak_unless_they_stand_as_the_value_does():
    assert not find_leaks("The transfer will go.", ["Will Tran"], ["transfer", "will"])
    assert find_leaks("It goes to Tran.", ["Will Tran"], ["transfer", "will"])
    assert find_leaks("It goes to Will May.", ["Will May"], ["may", "will"])
