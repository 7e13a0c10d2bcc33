import struct
import tracemalloc
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.manuscripts import zipped
from vocoloco.text.documents import Chapter, archive, read_document
from vocoloco.types.errors import InputError

CONTAINER = (
    '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    '<rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>'
)


def page(body, prolog=""):
    return f'{prolog}<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'


def navigation(items):
    return page(f'<nav xmlns:epub="http://www.idpf.org/2007/ops" epub:type="toc"><ol>{items}</ol></nav>')


def link(title, href, within=""):
    return f'<li><a href="{href}">{title}</a><ol>{within}</ol></li>'


def book(pages, nav=None, ncx=None):
    """The manifest and the archive list the pages backwards, so that only the spine has their order."""
    items = [f'<item id="p{index}" href="{quote(path)}"/>' for index, path in enumerate(pages)][::-1]
    spine = "".join(f'<itemref idref="p{index}"/>' for index in range(len(pages)))
    files = {f"OPS/{path}": text for path, text in reversed(pages.items())}
    if nav:
        items.append('<item id="nav" href="nav/toc.xhtml" properties="nav"/>')
        spine = '<itemref idref="nav"/>' + spine
        files["OPS/nav/toc.xhtml"] = navigation(nav)
    if ncx:
        items.append('<item id="ncx" href="toc.ncx"/>')
        files["OPS/toc.ncx"] = f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>{ncx}</navMap></ncx>'
    files["OPS/book.opf"] = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<dc:title>Salt &amp; Rope</dc:title><dc:language>en-GB</dc:language></metadata>"
        f"<manifest>{''.join(items)}</manifest><spine>{spine}</spine></package>"
    )
    return {"mimetype": "application/epub+zip", "META-INF/container.xml": CONTAINER, **files}


def read(files, folder=""):
    return read_document(zipped({folder + path: text for path, text in files.items()}), "download.bin")


def encryption(path):
    cipher = f'<CipherReference xmlns="http://www.w3.org/2001/04/xmlenc#" URI="{path}"/>'
    return {"META-INF/encryption.xml": f"<encryption>{cipher}</encryption>"}


PAGES = {
    "z cover.xhtml": page('<img src="cover.png" alt="Cover"/>'),
    "text/début 1.xhtml": page('<h2>I</h2><p>One.</p><h3 id="s">Aside</h3><div id="é"><p>Two begins.</p></div>'),
    "text/b.xhtml": page("<p>Two ends.</p>"),
    "a.xhtml": page("<p>THE RETURN</p><p>Three.</p>"),
}
FIRST = "text/d%C3%A9but%201.xhtml"
CHAPTERS = [
    Chapter("Leaving", "I\n\nOne.\n\nAside"),
    Chapter("At sea", "At sea\n\nTwo begins.\n\nTwo ends."),
    Chapter("3. The Return", "THE RETURN\n\nThree."),
]
TARGETS = {"Leaving": FIRST, "At&nbsp;sea": f"{FIRST}#%C3%A9", "3. The Return": "a.xhtml"}


@pytest.mark.parametrize("folder", ["", "Zipped By Hand/"])
def test_epub_3(folder):
    section = link("Aside", f"../{FIRST}#s")
    nav = "".join(link(title, f"../{href}", section * (href == FIRST)) for title, href in TARGETS.items())
    document = read(book(PAGES, nav=link("Cover", "../z%20cover.xhtml") + nav), folder)
    assert (document.title, document.language, document.chapters) == ("Salt & Rope", "en-GB", CHAPTERS)


def test_epub_2():
    point = '<navPoint><navLabel><text>{}</text></navLabel><content src="{}"/></navPoint>'
    assert read(book(PAGES, ncx="".join(point.format(*target) for target in TARGETS.items()))).chapters == CHAPTERS


def test_chapters_within_parts():
    pages = {"p.html": page("<h1>Out</h1>"), "a.html": page("<h2>A</h2>a"), "b.html": page("<h2>B</h2>b")}
    nav = link("Out", "../p.html", link("A", "../a.html") + link("B", "../B.HTML")) + link("Gone", "../gone.html")
    assert [chapter.title for chapter in read(book(pages, nav=nav)).chapters] == ["Out", "A", "B"]


def test_without_usable_contents_headings_or_files_make_the_chapters():
    files = book({"a.html": page("<h1>One<br/>Rain</h1><p>a</p><h1>Two</h1><p>b</p>")}, ncx="<broken")
    assert read(files).chapters == [Chapter("One Rain", "One\nRain\n\na"), Chapter("Two", "Two\n\nb")]
    assert read(book({"a.html": page("a"), "b.html": page("b")})).chapters == [Chapter("", "a"), Chapter("", "b")]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<style>p{}</style><script>a<b</script><nav><nav>x</nav>y</nav><p hidden=''>z</p><p>Kept</p>", "Kept"),
        ('<p><span class="drop">W</span>e\n  left&nbsp;at&#32;six.<!-- no --></p>', "We left at six."),
        ('<p>Rain.<a epub:type="noteref" href="#n">x</a></p><aside epub:type="footnote"><p>Note</p></aside>', "Rain."),
        (
            '<p>Rain<sup><a href="n.html#a">1</a></sup>, sun<a href="#b">[2]</a>, hail.<sup>3</sup></p>',
            "Rain, sun, hail.",
        ),
        ('<p>See <a href="#c">4</a> for 9 m<sup>2</sup> on the 1<sup>st</sup>.</p>', "See 4 for 9 m² on the 1st."),
        ('<p>har<span role="doc-pagebreak">12</span>bour<span class="pagenum">[13]</span></p>', "harbour"),
        ("<p><ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>を\n書く</p>", "漢字を書く"),
        ("<p>One,<br/>\n two.<br/><br/>Three<p>Four", "One,\ntwo.\n\nThree\n\nFour"),
        ("<table><tr><td>a</td>\n<td>b</td></tr></table>", "a, b"),
        ("<![odd]><![CDATA[a]]> &#" + "9" * 5000, "a &#" + "9" * 5000),
    ],
    ids=range(10),
)
def test_only_what_is_read_aloud_is_kept(markup, text):
    assert read(book({"a.html": page(markup)})).chapters == [Chapter("", text)]


@pytest.mark.parametrize(
    ("declared", "actual"), [("windows-1250",) * 2, ("iso-8859-2",) * 2, ("utf-16",) * 2, ("iso-8859-1", "utf-8")]
)
def test_declared_encodings(declared, actual):
    prolog = f'<?xml version="1.0" encoding="{declared}"?><!DOCTYPE html [<!ENTITY stop "&#46;">]>'
    assert read(book({"a.html": page("Čaj&stop;", prolog).encode(actual)})).chapters[0].text == "Čaj."


def test_scrambled_fonts_are_not_drm():
    assert read(book({"a.html": page("a")}) | encryption("OPS/font.otf")).chapters[0].text == "a"


BOMB = '<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>'
SMALL = book({"a.html": page("a")})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (SMALL | encryption("OPS/a.html"), "locked by DRM"),
        (SMALL | {"OPS/book.opf": BOMB + SMALL["OPS/book.opf"]}, "XML entities"),
        (book({"a.html": page("&b;", BOMB).encode("utf-16")}), "XML entities"),
        ({path: text for path, text in SMALL.items() if path != "OPS/a.html"}, "a.html' is missing"),
        (book({"a.html": page('<img src="scan.png"/>')}), "no text"),
        (book({"a.html": page("a" * 2_000_001)}), "limit of 2,000,000 characters"),
        ({"word/document.xml": ""}, "damaged: its text cannot be read"),
        ({"notes.txt": "a"}, "not an EPUB"),
    ],
    ids=range(8),
)
def test_refusals(files, message):
    with pytest.raises(InputError, match=message):
        read(files)


@pytest.mark.parametrize(("claimed_bytes", "message"), [(None, "over the limit of 1 MB"), (100, "cannot be unpacked")])
def test_a_zip_bomb_is_not_unpacked_whatever_its_header_says(monkeypatch, claimed_bytes, message):
    monkeypatch.setattr(archive, "MAX_EXPANDED_BYTES", 10**6)
    content = bytearray(zipped(book({"a.html": " " * 20_000_000})))
    if claimed_bytes:
        # In the central directory, an entry's size is 22 bytes before its name.
        struct.pack_into("<I", content, content.rindex(b"OPS/a.html") - 22, claimed_bytes)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_document(bytes(content), "a.epub")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@given(st.data())
def test_a_damaged_archive_is_read_whole_or_refused(data):
    content = bytearray(zipped(SMALL))
    content[data.draw(st.integers(4, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        document = read_document(bytes(content), "a.epub")
    except InputError:
        return
    assert document.chapters == [Chapter("", "a")]
