"""Small files of the kinds that authors have, written from each format's specification."""

import io
import zipfile

import av

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_OFFICE = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))
_FACTS = (
    '<facts xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:title>Salt &amp; Rope</dc:title><dc:creator>Zoë Marsh</dc:creator></facts>"
)
_STYLES = {"Title": "Title", "Heading1": "heading 1", "TOC1": "toc 1"}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def paragraph(text, style="Normal", more=""):
    run = f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run}{more}</w:p>'


def docx_parts(*paragraphs):
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in _STYLES.items()
    )
    parts = {
        "word/document.xml": f"<w:document {_WORD}><w:body>{''.join(paragraphs)}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {_WORD}>{styles}</w:styles>",
        "word/header1.xml": f"<w:hdr {_WORD}>{paragraph('Running head')}</w:hdr>",
        "docProps/core.xml": _FACTS,
    }
    return {path: text.encode() for path, text in parts.items()}


def manuscript(chapters):
    """A DOCX with a copyright page and a table of contents before its chapters, which are texts by their titles."""
    front = [paragraph("Copyright © 2026. All rights reserved."), *(paragraph(title, "TOC1") for title in chapters)]
    body = [
        paragraph(title, "Heading1") + "".join(map(paragraph, text.split("\n"))) for title, text in chapters.items()
    ]
    return zipped(docx_parts(*front, *body))


def odt_parts(body):
    content = f"<office:document-content {_OFFICE}><office:body><office:text>{body}</office:text></office:body>"
    return {"content.xml": f"{content}</office:document-content>".encode(), "meta.xml": _FACTS.encode()}


def pdf(pages):
    """Each page is a list of lines: the height on the page, the size of the type, and the text."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    objects.append("<</Title(Salt & Rope)/Author(Zoe Marsh)>>")
    for lines in pages:
        drawing = "".join(f"BT /F {size} Tf 72 {height} Td ({text}) Tj ET\n" for height, size, text in lines)
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}{contents}>>")
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {len(objects) + 1}\n{table}{trailer}".encode()


def png():
    codec = av.CodecContext.create("png", "w")
    codec.width, codec.height, codec.pix_fmt = 48, 64, "rgb24"
    frame = av.VideoFrame(48, 64, "rgb24")
    frame.planes[0].update(bytes(place % 251 for place in range(frame.planes[0].buffer_size)))
    return b"".join(map(bytes, [*codec.encode(frame), *codec.encode(None)]))
