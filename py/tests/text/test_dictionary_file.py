"""Dictionaries as people type them, and as spreadsheets save them."""

import pytest

from vocoloco.text.pronunciations.dictionary_file import parse_dictionary
from vocoloco.types.errors import InputError


def test_a_dictionary_file_as_people_save_it():
    content = "\ufeff# Names\r\nSQL = sequel\r\n\r\nNew  York\tnoo york\r\n#1=number one\r\nE=mc2 = energy\r\n"
    assert parse_dictionary(content) == {"SQL": "sequel", "New York": "noo york", "#1": "number one", "E=mc2": "energy"}


@pytest.mark.parametrize("line", ["no sign", "= said", "word =", "a = c", f"long = {'x' * 101}"])
def test_a_bad_dictionary_line_is_named(line):
    with pytest.raises(InputError, match="Line 3 "):
        parse_dictionary(f"a = b\n\n{line}")


@pytest.mark.parametrize(
    "content",
    [
        'SQL = sequel # the database\n#names\n"New York" = "noo, york"  #city',
        "SQL = “sequel”\nNew York\tnoo, york\ta city",
        'SQL,sequel\r\nNew York,"noo, york"\r\n',
        '\ufeff"SQL", "sequel", "a = b"\n"New York","noo, york","two\nlines"\n,,\n',
        '```csv\nSQL,sequel\nNew York,"noo, york"\n```',
        "sep=;\nSQL;sequel;\nNew York;noo, york;a city",
        'SQL\tsequel\ta = b\n"New York"\t\t"noo, york"',
        'My words,,\n,,\nNotes,Word,Pronunciation\n,SQL,sequel\na city,New York,"noo, york"',
        ',SQL,sequel # the database\n# A comment, with a comma\n,New York,"noo, york"',
    ],
)
def test_every_form_gives_the_same_entries(content):
    assert parse_dictionary(content) == {"SQL": "sequel", "New York": "noo, york"}


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("C# = C sharp\nhit = a #1 song\nx = a, b; c", {"C#": "C sharp", "hit": "a #1 song", "x": "a, b; c"}),
        ('12"\ttwelve inches\n"Weird" Al\tweird al', {'12"': "twelve inches", '"Weird" Al': "weird al"}),
        ("1,000 = a thousand\na=b=c", {"1,000": "a thousand", "a": "b=c"}),
        ("E=mc2\tenergy", {"E=mc2": "energy"}),
        ("word = say\nSQL\t= sequel", {"word": "say", "SQL": "sequel"}),
        ("SQL\t= sequel\nGIF\t=\tjif", {"SQL": "sequel", "GIF": "jif"}),
    ],
)
def test_signs_inside_an_entry_are_kept(content, entries):
    assert parse_dictionary(content) == entries


@pytest.mark.parametrize(
    ("content", "message"), [('a,b\nc,"d"e', "Line 2 .* quotation"), ("a,b\nc,,note", "Line 2 .* lacks")]
)
def test_a_bad_row_is_named(content, message):
    with pytest.raises(InputError, match=message):
        parse_dictionary(content)
