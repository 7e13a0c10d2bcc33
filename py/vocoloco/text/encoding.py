"""Turns the bytes of a text file into text."""

import codecs
import re
import unicodedata
from dataclasses import dataclass

from vocoloco.text.languages.marks import require_few_marks
from vocoloco.types.errors import InputError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16 LE)",
    "utf-16-be": "Unicode (UTF-16 BE)",
    "cp1252": "Western (Windows-1252)",
    "iso8859-15": "Western (ISO 8859-15)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-u": "Cyrillic (KOI8)",
    "cp866": "Cyrillic (DOS)",
    "cp1253": "Greek (Windows-1253)",
    "iso8859-7": "Greek (ISO 8859-7)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
}

# A book's first accent may come late, so this covers the largest text that a reader takes.
_EXAMINED_BYTES = 30_000_000
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_COPY_TEXT = "Save it as plain text, or copy and paste its text."
# By the media type that chardet gives.
_OTHER_MEDIA = {
    "application/pdf": ("a PDF", _COPY_TEXT),
    "image/": ("a picture", "Choose a text file."),
    "audio/|video/": ("a recording", "Transcribe it, or choose a text file."),
    "application/.*(zip|rar|7z|document)": ("an archive", "Unpack it, and open the file inside."),
}
# By their first bytes, since chardet has no name for them.
_OTHER_DOCUMENTS = {
    rb"\{\\rtf": ("an RTF document", _COPY_TEXT),
    rb"\xd0\xcf\x11\xe0": ("an old Word or Office document", _COPY_TEXT),
    rb"(?s).{60}BOOKMOBI": ("a Kindle book", "Convert it to EPUB."),
}
# A terminal's colours, zeros as padding, DOS's closing Ctrl-Z, and byte order marks, also where two files were joined.
_NOT_TEXT = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\ufeff]")
# Two returns before a line feed are one line end that was converted twice.
_LINE_END = re.compile("\r\r\n|\r\n?|[\x0b\x85\u2028]")


@dataclass(frozen=True)
class Decoded:
    """`text` is in normal form C, has no byte order mark or control codes, and ends its lines in "\\n"."""

    text: str
    encoding: str
    is_guess: bool


def decode(content: bytes, name: str, *, encoding: str | None = None, with_iso: bool = False) -> Decoded:
    """`encoding` outranks all but a byte order mark."""
    detected = detect_encoding(content, name, with_iso=with_iso)
    codec = _codec_name(encoding) if encoding and detected not in _MARKED else detected
    if codec is None:
        raise InputError(f"{name} is not a text file. Choose another file, or save it as plain text in UTF-8.")
    text = _LINE_END.sub("\n", _NOT_TEXT.sub("", _decode_strictly(content, name, codec)))
    require_few_marks(text)
    text = unicodedata.normalize("NFC", text)
    return Decoded(text, codec, is_guess=not (encoding or codec.startswith("utf") or text.isascii()))


def detect_encoding(content: bytes, name: str, *, with_iso: bool = False) -> str | None:
    """Refuses a file of a known other kind. The ISO 8859 family is for files that declare it: it spoils guesses."""
    from chardet import EncodingEra, detect  # noqa: PLC0415 (the page installs it on first use)

    era = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO if with_iso else EncodingEra.MODERN_WEB
    found = detect(content, encoding_era=era, max_bytes=_EXAMINED_BYTES, prefer_superset=True, compat_names=False)
    others = [other for media, other in _OTHER_MEDIA.items() if re.match(media, found["mime_type"] or "")]
    others += [other for signature, other in _OTHER_DOCUMENTS.items() if re.match(signature, content)]
    if others:
        kind, remedy = others[0]
        raise InputError(f"{name} is {kind}, which cannot be read as text. {remedy}")
    return found["encoding"]


def _codec_name(encoding: str) -> str:
    try:
        # Codecs such as zlib are registered too, and only trying one tells them apart.
        "a".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        name = ""
    if name in ("", "idna", "punycode", "unicode-escape", "raw-unicode-escape"):
        raise InputError(f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1252 or gb18030.")
    return name


def _decode_strictly(content: bytes, name: str, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = content[: error.start].decode(encoding, "replace")
        line = _LINE_END.sub("\n", before).count("\n") + 1
        label = ENCODINGS.get(encoding, encoding)
        raise InputError(
            f"Line {line} of {name} is not valid as {label}. Choose another encoding, or save the file again as UTF-8."
        ) from None
