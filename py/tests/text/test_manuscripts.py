"""Word, OpenDocument and PDF files, and which parts of any book are read."""

import io

import pypdf
import pytest

from support.manuscripts import docx_parts, manuscript, odt_parts, paragraph, pdf, zipped
from vocoloco.text.documents import read_document
from vocoloco.text.documents.selection import parse_chapters, usual_chapters
from vocoloco.types.errors import InputError

LINES = [
    "The boats came in before the storm, and the men who had sailed them stood about on",
    "the quay as if there were nothing left for them to do but to wait for the morning and",
    "to count the ones that were missing.",
]


def listed(document):
    return [(chapter.title, chapter.text) for chapter in document.chapters if not chapter.is_matter]


def test_a_word_file_is_read_as_its_author_last_saw_it():
    changes = (
        "<w:del w:id='1'><w:r><w:delText>never </w:delText></w:r></w:del><w:ins><w:r><w:t>came.</w:t></w:r></w:ins>"
        "<w:r><w:commentReference w:id='0'/></w:r>"
    )
    parts = docx_parts(
        *(paragraph("Leaving", "Heading1"), paragraph("The boats ", more=changes)),
        *(paragraph("At sea", "Heading1"), paragraph("It rained.")),
    )
    document = read_document(zipped(parts), "draft")
    assert listed(document) == [("Leaving", "Leaving\n\nThe boats came."), ("At sea", "At sea\n\nIt rained.")]
    assert (document.title, document.author) == ("Salt & Rope", "Zoë Marsh")
    assert document.left_out == ("1 tracked deletion", "1 comment")


def test_chapters_are_found_in_a_word_file_without_styles():
    parts = docx_parts(*map(paragraph, ["Chapter 1", "It rained.", "Chapter 2", "It cleared."]))
    assert [title for title, _ in listed(read_document(zipped(parts), "a.docx"))] == ["Chapter 1", "Chapter 2"]


def test_an_opendocument_text_is_read_without_its_changes_and_comments():
    body = (
        "<text:tracked-changes><text:deletion><text:p>Gone.</text:p></text:deletion></text:tracked-changes>"
        "<text:table-of-content><text:p>Leaving 1</text:p></text:table-of-content><text:h>Leaving</text:h>"
        "<text:p>The<text:s/>boats<office:annotation><text:p>Which?</text:p></office:annotation> came.</text:p>"
        "<text:h>At sea</text:h><text:p>It <text:span>rained</text:span>.</text:p>"
    )
    document = read_document(zipped(odt_parts(body)), "a.odt")
    assert listed(document) == [("Leaving", "Leaving\n\nThe boats came."), ("At sea", "At sea\n\nIt rained.")]
    assert document.left_out == ("1 tracked deletion (“Gone.”)", "1 comment (“Which?”)")


def typeset(number, heading=""):
    body = [(700 - 14 * row, 11, line) for row, line in enumerate(LINES)]
    return [(800, 9, "SALT AND ROPE"), *([(740, 20, heading)] if heading else []), *body, (40, 9, number)]


def test_a_pdf_is_read_without_its_running_heads_and_page_numbers():
    document = read_document(pdf([typeset(1, "Leaving"), typeset(2, "At sea"), typeset(3, "Home")]), "a.pdf")
    assert listed(document) == [(title, f"{title}\n\n{' '.join(LINES)}") for title in ("Leaving", "At sea", "Home")]
    assert document.left_out == ("3 page numbers (“1”)", "3 running heads (“SALT AND ROPE”)")
    assert (document.title, document.author) == ("Salt & Rope", "Zoe Marsh")


def locked_pdf():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([typeset(1)])))
    writer.encrypt("secret")
    writer.write(file := io.BytesIO())
    return file.getvalue()


REFUSED = {
    "scan.pdf": (lambda: pdf([[], []]), "is a scan"),
    "locked.pdf": (locked_pdf, "password"),
    "cut.pdf": (lambda: pdf([typeset(1)])[:200], "damaged"),
    "long.pdf": (lambda: pdf([[]] * 3001), "limit of 3,000 pages"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(99) + "EncryptedPackage".encode("utf-16-le"), "password"),
    "cut.docx": (lambda: manuscript({"One": "It rained."})[:300], "damaged"),
    "unclosed.docx": (lambda: zipped(docx_parts("<w:p>")), "damaged"),
    "long.docx": (lambda: zipped(docx_parts("<w:p/>" * 1_000_001)), "limit of 1,000,000 tags"),
    "locked.odt": (
        lambda: zipped(odt_parts("") | {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}),
        "password",
    ),
    "deep.odt": (lambda: zipped(odt_parts("<text:span>" * 5000 + "</text:span>" * 5000)), "nested too deeply"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(name):
    make, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_document(make(), name)


def test_front_and_back_matter_start_unticked():
    text = (
        "Title: Salt\n\nAuthor: Zoe Marsh\n\n*** START OF THE PROJECT GUTENBERG EBOOK SALT ***\n\n"
        "CHAPTER I.\n\nIt rained.\n\n[Illustration: A boat]\n\nCHAPTER II.\n\nIt cleared.\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK SALT ***\n\nSection 1. General Terms of Use"
    )
    document = read_document(text.encode(), "11.txt")
    assert [text for _, text in listed(document)] == ["CHAPTER I.\n\nIt rained.", "CHAPTER II.\n\nIt cleared."]
    assert (document.title, document.author, usual_chapters(document)) == ("Salt", "Zoe Marsh", {2, 3})
    assert document.left_out == ("1 picture (“[Illustration: A boat]”)",)

    book = read_document(manuscript({"One": "It rained.", "Index": "Rain, 1", "Colophon": "Set by hand."}), "a.docx")
    assert [chapter.title for chapter in book.chapters if chapter.is_matter] == [
        *("Copyright", "Contents", "Index", "Colophon")
    ]


@pytest.mark.parametrize(("wanted", "numbers"), [("2-3,5", {2, 3, 5}), ("4-", {4, 5}), (" ALL", {1, 2, 3, 4, 5})])
def test_chapters_are_chosen_by_their_numbers(wanted, numbers):
    assert parse_chapters(wanted, read_document(manuscript(dict.fromkeys("ABC", "Yes.")), "a.docx")) == numbers


@pytest.mark.parametrize("wanted", ["", "0", "6", "3-2", "1,,2", "two"])
def test_a_wrong_choice_of_chapters_is_refused(wanted):
    with pytest.raises(InputError, match="chapter"):
        parse_chapters(wanted, read_document(manuscript(dict.fromkeys("ABC", "Yes.")), "a.docx"))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.md", "First.\n\n~~~\n\nLast.", "First. * * * Last."),
        ("a.md", "".join(f"{'  ' * depth}- a\n" for depth in range(50)) + "\nLast.", "a " * 50 + "Last."),
        (
            "a.md",
            "First.\n\n    It was late, and she went home.\n\nLast.",
            "First. It was late, and she went home. Last.",
        ),
        ("a.md", "First.\n\n[Ben]: Yes/no\n\nLast.", "First. [Ben]: Yes/no Last."),
        ("a.html", '<p>First.<span class="pagenum">12</p><p>Last.</p>', "First. Last."),
        ("a.html", "<p>First.<span hidden>Secret</p><p>Last.</p>", "First. Last."),
        ("a.txt", "<!-- saved --><html><head><title>Tab</title></head><body><p>Last.</p></body></html>", "Last."),
        ("a.html", "<p>Dug by hand<sup>1</sup> then.</p>", "Dug by hand¹ then."),
        ("a.html", '<p>In 1890.<a href="#n6">6</a> Nobody wept.</p>', "In 1890. Nobody wept."),
        ("a.html", '<p><img src="m.png" alt="M"/>orning came.</p>', "Morning came."),
    ],
)
def test_all_of_the_text_is_read_and_nothing_else(name, text, words):
    assert " ".join(text for _, text in listed(read_document(text.encode(), name))).split() == words.split()
