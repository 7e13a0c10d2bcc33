"""Writes the least that Word opens as a document (ECMA-376). python-docx needs lxml, which the page lacks."""

import io
import zipfile
from collections.abc import Iterable, Sequence

from vocoloco.studio.export.escaping import as_xml

# Some text, and whether it is bold.
Run = tuple[str, bool]

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    f'<Override PartName="/word/document.xml" ContentType="{_MAIN}"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="main" '
    f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
}


def docx(paragraphs: Iterable[Sequence[Run]]) -> bytes:
    spacing = '<w:pPr><w:spacing w:after="160"/></w:pPr>'
    body = "".join(f"<w:p>{spacing}{''.join(map(_run, runs))}</w:p>" for runs in paragraphs)
    document = f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path, content in (_PARTS | {"word/document.xml": document}).items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _run(run: Run) -> str:
    text, is_bold = run
    return f'<w:r>{"<w:rPr><w:b/></w:rPr>" * is_bold}<w:t xml:space="preserve">{as_xml(text)}</w:t></w:r>'
