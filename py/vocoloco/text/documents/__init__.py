"""Reads files into chapters of plain text."""

from pathlib import PurePath

from vocoloco.text.documents.document import MAX_CHARACTERS, MAX_FILE_BYTES, Chapter, Document
from vocoloco.text.encoding import decode

__all__ = ["MAX_CHARACTERS", "MAX_FILE_BYTES", "Chapter", "Document", "pasted_document", "read_document"]


def read_document(content: bytes, name: str, *, encoding: str | None = None, language: str | None = None) -> Document:
    decoded = decode(content, name, encoding=encoding, language=language)
    return Document(PurePath(name).stem, [Chapter("", decoded.text.strip())], None, decoded.encoding, decoded.is_guess)


def pasted_document(text: str) -> Document:
    return Document("", [Chapter("", text)])
