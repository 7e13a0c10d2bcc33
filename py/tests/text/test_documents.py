import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.documents import MAX_CHARACTERS, Chapter, pasted_document, read_document
from vocoloco.types.errors import InputError

PARAGRAPHS = [
    "We left the harbour before dawn, and nobody saw us go. Anna Okafor kept the only map in a tin box under the stern "
    "seat, where it stayed dry until Monday. I had told her one thing: bring water. She brought 42. That is, bottles.",
    "“Are we lost?” asked Ben, who had been asleep since the lighthouse and had missed both the storm and the lunch.",
]
BOOK = "CHAPTER I.\n\n" + "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS) + "\n"


def chapters(text, name="book.txt"):
    return read_document(text.encode(), name).chapters


def body(text, name="book.txt"):
    return "\n\n".join(chapter.text for chapter in chapters(text, name))


@pytest.mark.parametrize("width", range(32, 125, 4))
def test_wrapped_paragraphs_are_joined_at_any_margin(width):
    expected = "\n\n".join(PARAGRAPHS)
    assert body("\n\n".join(textwrap.fill(each, width) for each in PARAGRAPHS)) == expected
    assert body("\n".join(textwrap.fill(each, width, initial_indent="   ") for each in PARAGRAPHS)) == expected


def test_a_paragraph_to_a_line():
    assert body("\n".join(PARAGRAPHS)) == "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \r\n", "\t\n"])
def test_how_a_file_was_saved_changes_nothing(line_end, encoding):
    document = read_document(BOOK.replace("\n", line_end).encode(encoding), "My book.txt")
    assert document.chapters == [Chapter("CHAPTER I.", "\n\n".join(["CHAPTER I.", *PARAGRAPHS]))]
    assert (document.title, document.is_guess) == ("My book", encoding == "cp1252")


@pytest.mark.parametrize(
    "text",
    [
        "eggs\nmilk\nbrown bread",
        "Pack these:\n- a rope that is long enough to reach the bottom of the old well\n- tape\n1. Go\n2) Stop",
        "The tide comes in across the sand,\nThe gulls go out to sea,\nAnd all the lights along the land\nGo out.",
        "so much rain\non the roof\nof the shed",
        "Anna: I told you that we should have turned back at the lighthouse, but no\nBen: You did\nOld Tom: Hush.",
        "床前明月光，疑是地上霜。\n举头望明月，低头思故乡。",
        "Zoé\xa0:\xa0Nous aurions dû faire demi-tour devant le phare, mais non\nLuc : Si.",
        "It rained.\nWe stayed in.\nNobody minded.",
    ],
)
def test_meant_line_breaks_stay(text):
    assert body(text) == text
    assert body(f"{BOOK}\n{text}").endswith(f"\n\n{text}")


@pytest.mark.parametrize(
    ("wrapped", "joined"),
    [
        (
            "昨日の夜、私たちは古い町をゆっく\nり歩いて、それから台所でお茶を飲\nみました。",
            "昨日の夜、私たちは古い町をゆっくり歩いて、それから台所でお茶を飲みました。",
        ),
        ("어제 저녁에 우리는 오래된 도시를\n걸었다.", "어제 저녁에 우리는 오래된 도시를 걸었다."),
        ("It was quite extra-\nordinary.", "It was quite extraordinary."),
        ("It was quite ordi\xad\nnary, or\xaddinary.", "It was quite ordinary, ordinary."),
        ("She was a well-\nknown pilot.", "She was a well-known pilot."),
        ("A sea-wall is a sea-\nwall.", "A sea-wall is a sea-wall."),
        ("Dort sind der Ein-\nund Ausgang.", "Dort sind der Ein- und Ausgang."),
        (
            "They had crossed it in an Anglo-\nSaxon boat—or so they had said—\nat night.",
            "They had crossed it in an Anglo-Saxon boat—or so they had said—at night.",
        ),
        (textwrap.fill(f"Anna: {PARAGRAPHS[1]}", 60) + "\nBen: No.", f"Anna: {PARAGRAPHS[1]}\nBen: No."),
    ],
    ids=range(9),
)
def test_joining(wrapped, joined):
    assert body(wrapped) == joined


@pytest.mark.parametrize(
    "heading",
    [
        "Chapter 3",
        "CHAPTER IV.",
        "Chapter Twenty-One: Rain",
        "Kapitel 2",
        "2. Kapitel",
        "Chapitre premier",
        "Глава 5",
        "第三章 雨",
        "Epilogue",
    ],
)
def test_headings_begin_chapters(heading):
    assert chapters(f"Before.\n\n{heading}\nAfter.") == [
        Chapter("", "Before."),
        Chapter(heading, f"{heading}\n\nAfter."),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Chapter 3 was the best.",
        "Part of it",
        "Book tickets",
        "Part I think is true",
        "第三章写得很好。",
        "#1 fan",
        "I",
    ],
)
def test_a_sentence_is_no_heading(line):
    assert len(chapters(f"Before.\n\n{line}\n\nAfter.")) == 1


def test_a_table_of_contents_makes_no_chapters():
    text = "Contents\nChapter 1 Rain\nChapter 2 Sun\n\nChapter 1\nWet.\n\nChapter 2\nDry."
    assert [chapter.title for chapter in chapters(text)] == ["Contents", "Chapter 1", "Chapter 2"]


def test_hashes_and_numerals_head_chapters_in_plain_text():
    assert chapters("# One\na\n## Within\nb\n# Two\nc") == [
        Chapter("One", "One\n\na\n\nWithin\n\nb"),
        Chapter("Two", "Two\n\nc"),
    ]
    assert [chapter.title for chapter in chapters("I.\n\nWet.\n\nII.\n\nDry.")] == ["I.", "II."]


@given(
    st.lists(
        st.sampled_from([*PARAGRAPHS[1].split(), "\n", "\n", "\n\n", "  ", "Chapter 2", "- ", "Jo:", "雨。", "x-"])
    )
)
def test_only_spaces_and_hyphens_change(parts):
    text = " ".join([*parts, "end"])
    assert "".join(body(text).replace("-", "").split()) == "".join(text.replace("-", "").split())


@given(
    st.lists(st.sampled_from(["Chapter 1", "# Two", "Some text.", " ", "\n", "\r\n", "\n\n", "\u2028"])).map("".join)
)
def test_pasted_text_is_kept_exactly(text):
    assert "".join(chapter.text for chapter in pasted_document(text).chapters) == text


def test_pasted_text_has_chapters():
    assert pasted_document("\n# One\r\na\r\n\r\nChapter 2\nb ").chapters == [
        Chapter("One", "\n# One\r\na\r\n\r\n"),
        Chapter("Chapter 2", "Chapter 2\nb "),
    ]


def test_markdown():
    document = read_document(
        b'---\ntitle: "The Crossing"\nlang: en-GB\n---\n# One\n\nA **bold** [link](https://example.org) and [a\n'
        b"reference][r].[^1] ![A map](map.png)<!-- aside -->\n\n```\ncode\n```\n\n<!-- a\n\nb -->\n\n"
        b"Anna: Wait [pause 1.5s] for <i>me</i>.\nBen: [laughter] Press <Enter> &amp; `go`.\n\n[Cy]: Hello\n\n"
        b"## Within\n\n3. Three\n4. Four\n\nTwo\n===\n\n> Line one  \n> line two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        b"[r]: https://example.org\n",
        "notes.MD",
    )
    assert (document.title, document.language) == ("The Crossing", "en-GB")
    assert document.chapters == [
        Chapter(
            "One",
            "One\n\nA bold link and a reference.\n\nAnna: Wait [pause 1.5s] for me.\n"
            "Ben: [laughter] Press <Enter> & go.\n\n[Cy]: Hello\n\nWithin\n\n3. Three\n\n4. Four",
        ),
        Chapter("Two", "Two\n\nLine one\nline two\n\na, b\n\n1, 2"),
    ]


def test_a_lone_top_heading_is_the_title_of_the_book():
    document = read_document(b"# Book\n\n## One\n\na\n\n### Within\n\n## Two\n\nb", "a.md")
    assert (document.title, [chapter.title for chapter in document.chapters]) == ("Book", ["Book", "One", "Two"])


def test_a_rule_at_the_top_is_not_front_matter():
    assert body("---\n\nIt rained.\n\n---\n\nIt stopped.", "a.md") == "It rained.\n\n* * *\n\nIt stopped."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# A\n\n---\n\nOne.\n\n***\n\nTwo.\n\n---\n\n# B\n\nEnd."),
        ("a.html", "<html><h1>A</h1><hr><p>One.</p><hr/><hr><p>Two.</p><hr><h1>B</h1><p>End.</p><hr>"),
    ],
)
def test_a_rule_between_paragraphs_is_a_scene_break(name, text):
    assert body(text, name) == "A\n\nOne.\n\n* * *\n\nTwo.\n\nB\n\nEnd."


def test_backticks_typed_for_apostrophes_open_no_code():
    assert body("She`ll stay if we`re `quick`.", "a.md") == "She'll stay if we're quick."


def test_a_saved_web_page():
    assert body("<!DOCTYPE html><title>x</title><h1>One</h1><p>a &amp;\nb<script>c</script>") == "One\n\na & b"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n", "book.txt is damaged"),
        (b"{\\rtf1\\ansi Hello}", "an RTF document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "an old Word"),
        (b" \n\n", "no text"),
        (b"a" * (MAX_CHARACTERS + 1), "limit of 2,000,000 characters"),
    ],
    ids=range(5),
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        read_document(content, "book.txt")


def test_pasted_text_has_the_same_limit():
    with pytest.raises(InputError, match="limit of 2,000,000 characters"):
        pasted_document("a" * (MAX_CHARACTERS + 1))
