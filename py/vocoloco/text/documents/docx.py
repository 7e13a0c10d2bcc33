"""Reads a Word document with mammoth, which leaves out tracked deletions, comments, headers and footers."""

import io
import re
import zipfile

from vocoloco.text.documents.archive import Archive
from vocoloco.text.documents.document import Block, Omissions
from vocoloco.text.documents.html import read_html

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='toc '] => p[role='doc-toc']:fresh
p[style-name='TOC Heading'] => p[role='doc-toc']:fresh
p[style-name^='index '] => p[role='doc-index']:fresh
""" + "\n".join(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6))
_UNREAD = {"tracked deletion": r"<w:del ", "comment": r"<w:commentReference "}
_PARTS = re.compile(r"\[content_types\]\.xml|.*\.rels|word/(?!header|footer|comments|settings|font|web)[^/]*\.xml")
# Word gives every few words a dozen tags of formatting.
_MAX_TAGS = 1_000_000


def docx_blocks(archive: Archive, left_out: Omissions) -> list[Block]:
    import mammoth  # noqa: PLC0415 (the page installs it on first use)

    archive.max_tags = _MAX_TAGS
    # mammoth would unpack without any limit, so it gets a copy of the parts that have passed ours.
    with zipfile.ZipFile(checked := io.BytesIO(), "w") as copy:
        for path in filter(_PARTS.fullmatch, archive.paths()):
            text = re.sub(r"^<\?xml[^>]*>", "", archive.text(path))
            copy.writestr(path.replace("[content_types]", "[Content_Types]"), text)
            for kind, pattern in _UNREAD.items():
                for _ in re.finditer(pattern, text):
                    left_out.add(kind)
    try:
        picture = mammoth.images.img_element(lambda _: {"src": ""})
        page = mammoth.convert_to_html(checked, style_map=_STYLES, convert_image=picture).value
    except Exception as error:  # it has no error of its own
        raise archive.damaged("its text cannot be read") from error
    return read_html(page, left_out).blocks
