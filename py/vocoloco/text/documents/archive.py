"""Reads the parts of an EPUB, a DOCX or an ODT, trusting nothing that it says of itself."""

import html
import io
import posixpath
import re
import unicodedata
import zipfile
from contextlib import suppress
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from vocoloco.text.documents.document import MAX_TAGS, require_few_tags, require_length
from vocoloco.text.encoding import decode
from vocoloco.types.errors import InputError
from vocoloco.types.zip_file import UNREADABLE, open_zip, read_member

MAX_EXPANDED_BYTES = 30_000_000

_DOCTYPE = re.compile(r"<!DOCTYPE[^<>\[]*+(?:\[[^\]]{0,20000}+\]\s*+)?>", re.IGNORECASE)
# The only kind that books need: a name for a character or two. No expansion of these can be large.
_SHORT_ENTITY = re.compile(r"""<!ENTITY\s++(\w++)\s++["']((?:&#\w{1,7};|[^&%<"']){0,8})["']\s*+>""")
_REFERENCE = re.compile(r"&(?:(#?\w{1,32});)?")


def resolve(base: str, href: str) -> tuple[str, str]:
    """The path and the fragment that a link in the part at `base` points to."""
    path, _, fragment = href.partition("#")
    joined = posixpath.join(posixpath.dirname(base), unquote(path)) if path else base
    return posixpath.normpath(joined).lstrip("/"), unquote(fragment)


def _key(path: str) -> str:
    """Books made on Windows and macOS get away with the wrong case and slashes."""
    return unicodedata.normalize("NFC", unquote(path[:1000]).replace("\\", "/")).lower()


def _path_of(entry: zipfile.ZipInfo) -> str:
    """An EPUB's names are UTF-8, even where the archive's flag says otherwise."""
    with suppress(UnicodeError):
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    return entry.filename


class Archive:
    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self.max_tags = MAX_TAGS
        self._bytes_left = MAX_EXPANDED_BYTES
        self._tags = self._words = 0
        try:
            self._zip = open_zip(io.BytesIO(content))
        except UNREADABLE as error:
            raise self.damaged("it is cut short, or is not a ZIP archive of the usual kind") from error
        self._entries = {_key(_path_of(entry)): entry for entry in self._zip.infolist()}

    def __contains__(self, path: str) -> bool:
        return _key(path) in self._entries

    def find(self, ending: str) -> str | None:
        return next((path for path in self._entries if path.endswith(ending) and "__macosx/" not in path), None)

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.name} is damaged: {cause}. Download or export it again.")

    def locked(self) -> InputError:
        return InputError(f"{self.name} is locked by DRM or a password. Use a copy without it.")

    def text(self, path: str) -> str:
        """A part's markup, without its document type."""
        text = decode(self._read(path), f"{path[-80:]!r} in {self.name}", with_iso=True).text
        entities = _SHORT_ENTITY.findall(text)
        if text.count("<!ENTITY") > len(entities):
            raise InputError(f"{self.name} defines XML entities that could expand without limit. Export it again.")
        values = dict(entities)
        text = _DOCTYPE.sub("", text, count=1)
        return _REFERENCE.sub(lambda found: values.get(found[1], found[0]), text) if values else text

    def xml_text(self, path: str) -> str:
        """HTML's entities and bare ampersands are common in these files, and are not XML."""
        return _REFERENCE.sub(lambda found: html.escape(html.unescape(found[0])), self.text(path)).lstrip()

    def xml(self, path: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.xml_text(path))
        except ElementTree.ParseError as error:
            raise self.damaged(f"{path[-80:]!r} is not valid XML") from error

    def paths(self) -> list[str]:
        return list(self._entries)

    def size(self, path: str) -> int:
        return self._entry(path).file_size

    def binary(self, path: str) -> bytes:
        """Check its size first."""
        entry = self._entry(path)
        try:
            return read_member(self._zip, entry)
        except UNREADABLE as error:
            raise self.damaged(f"{path[-80:]!r} cannot be unpacked") from error

    def _entry(self, path: str) -> zipfile.ZipInfo:
        entry = self._entries.get(_key(path))
        if entry is None:
            raise self.damaged(f"{path[-80:]!r} is missing")
        if entry.flag_bits & 1:
            raise self.locked()
        return entry

    def _read(self, path: str) -> bytes:
        self._bytes_left -= self.size(path)
        if self._bytes_left < 0:
            limit = MAX_EXPANDED_BYTES // 10**6
            raise InputError(f"The text of {self.name} unpacks to over the limit of {limit} MB. Split it into parts.")
        content = self.binary(path)
        self._tags += content.count(b"<")
        require_few_tags(self._tags, self.name, self.max_tags)
        # Parsing millions of words, attributes or entities would take many seconds, only to find them too many.
        is_space = np.frombuffer(content, np.uint8) <= ord(" ")
        self._words += max(content.count(b"&"), int(np.count_nonzero(is_space[:-1] > is_space[1:])))
        require_length(self._words, self.name)
        return content
