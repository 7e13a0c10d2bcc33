"""Turns the bytes of a text file into text."""

import codecs
import re
import unicodedata
from dataclasses import dataclass

from vocoloco.text.encoding_guess import guess_encoding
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

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {"\ufeff".encode(codec): codec for codec in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}
_OTHER_FILES = {
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "an RTF document",
    rb"\xd0\xcf\x11\xe0": "an old Word or Office document",
    rb"PK\x03\x04|Rar!\x1a|7z\xbc\xaf|\x1f\x8b": "an archive",
    rb".{60}BOOKMOBI": "a Kindle book",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP": "a picture",
    rb"RIFF.{4}(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC|\0.{3}ftyp|\x1a\x45\xdf\xa3": "a recording",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# Two returns before a line feed are one line end that was converted twice.
_LINE_END = re.compile("\r\r\n|\r\n?|[\x0b\x85\u2028]")
# Normalising takes quadratic time in a run of combining marks, so it gets bounded pieces.
_PIECE = re.compile(r".{1,500}(?:\s|\Z)|.{500}", re.DOTALL)


@dataclass(frozen=True)
class Decoded:
    """`text` is in normal form C, has no byte order mark or control codes, and ends its lines in "\\n"."""

    text: str
    encoding: str
    is_guess: bool


def decode(content: bytes, name: str, *, encoding: str | None = None, language: str | None = None) -> Decoded:
    """A byte order mark decides, then `encoding`, then valid Unicode. The rest is a guess, which `language` narrows."""
    marked = next((codec for mark, codec in _MARKS.items() if content.startswith(mark)), None)
    if not marked:
        refuse_other_files(content, name)
    known = marked or (_codec_name(encoding) if encoding else _unmarked_utf16(content))
    decoded = (
        Decoded(_decode_strictly(content, name, known), known, False) if known else _guess(content, name, language)
    )
    if _is_binary(decoded.text[:10_000].encode("utf-8", "replace")):
        raise _not_text(name)
    # Not text: a terminal's colours, zeros as padding, DOS's closing Ctrl-Z, and a mark where two files were joined.
    text = _CONTROL.sub("", _COLOUR.sub("", decoded.text)).replace("\ufeff", "")
    text = _LINE_END.sub("\n", text)
    text = _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)
    return Decoded(text, decoded.encoding, decoded.is_guess)


def _guess(content: bytes, name: str, language: str | None) -> Decoded:
    text = content.decode("utf-8", "surrogateescape")
    stray_bytes = len(content) - len(text.encode("utf-8", "ignore"))
    if not stray_bytes:
        return Decoded(text, "utf-8", False)
    # UTF-8 that an old editor added to. Any one legacy encoding would garble all the rest.
    if len(text) - len(text.encode("ascii", "ignore")) >= 5 * stray_bytes:
        mended = _STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
        return Decoded(mended, "utf-8", True)
    if _is_binary(content):
        raise _not_text(name)
    encoding = guess_encoding(content, language)
    if encoding is None:
        raise InputError(f"The encoding of {name} is not known. Choose it, or save the file as UTF-8.")
    return Decoded(content.decode(encoding), encoding, True)


def _unmarked_utf16(content: bytes) -> str | None:
    """Read the right way round, UTF-16 has ASCII in it, if only spaces and line ends. A stray zero is not enough."""
    head = content[:20_000]
    ranked = []
    for codec in ("utf-16-le", "utf-16-be") if b"\0" in head else ():
        text = head.decode(codec, "replace").rstrip("\0")
        spaces, ascii_characters = text.count(" ") + text.count("\n"), len(text.encode("ascii", "ignore"))
        # Text in single bytes has many more spaces than these, and none of them beside a zero.
        other_spaces = head.count(b" ") + head.count(b"\n") - spaces
        is_other_script = spaces and other_spaces * 16 < len(head) and (_is_binary(head) or not is_utf8(content))
        if "\ufffd" not in text[:-1] and (ascii_characters * 4 > len(head) or is_other_script):
            ranked.append((spaces, ascii_characters, codec))
    return max(ranked)[-1] if ranked else None


def _is_binary(content: bytes) -> bool:
    head = content[:10_000].rstrip(b"\0")
    controls = _CONTROL.findall(_COLOUR.sub("", head.decode("latin-1")))
    return len(controls) > 1 + len(head) // 50


def is_utf8(content: bytes) -> bool:
    return content.decode("utf-8", "ignore").encode() == content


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
        if _is_binary(before.encode()):
            raise _not_text(name) from None
        line = _LINE_END.sub("\n", before).count("\n") + 1
        label = ENCODINGS.get(encoding, encoding)
        raise InputError(
            f"Line {line} of {name} is not valid as {label}. Choose another encoding, or save the file again as UTF-8."
        ) from None


def refuse_other_files(content: bytes, name: str) -> None:
    for signature, kind in _OTHER_FILES.items():
        if re.match(signature, content, re.DOTALL):
            remedy = {
                "an archive": "Unpack it, and open the file inside.",
                "a Kindle book": "Convert it to EPUB.",
                "a picture": "Choose a text file.",
                "a recording": "Transcribe it, or choose a text file.",
            }.get(kind, "Save it as plain text, or copy and paste its text.")
            raise InputError(f"{name} is {kind}, which cannot be read as text. {remedy}")


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not a text file. Choose another file, or save it as plain text in UTF-8.")
