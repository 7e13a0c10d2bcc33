"""An MP3's tags, in ID3 version 2.3, which is the one that most players read."""

from struct import pack

from vocoloco.audio.encoding import Tags
from vocoloco.types.picture import picture_type

_UTF_16 = b"\x01"
_NO_OFFSET = 2**32 - 1
_MAX_LISTED = 255


def id3_tag(tags: Tags) -> bytes:
    texts = {b"TIT2": tags.title, b"TPE1": tags.author, b"TALB": tags.album, b"TRCK": str(tags.track or "")}
    frames = [_text(name, text) for name, text in texts.items() if text]
    frames.append(_frame(b"COMM", b"\0eng\0" + tags.comment.encode("ascii")))
    if tags.cover:
        frames.append(_frame(b"APIC", f"\0{picture_type(tags.cover)}\0\x03\0".encode() + tags.cover))
    names = [b"%d\0" % index for index in range(len(tags.chapters))]
    if names:
        listed = names[:_MAX_LISTED]
        frames.append(_frame(b"CTOC", b"toc\0\x03" + bytes([len(listed)]) + b"".join(listed)))
    stops = [*(start for start, _ in tags.chapters[1:]), tags.seconds]
    for name, (start, title), stop in zip(names, tags.chapters, stops, strict=False):
        times = pack(">4I", round(1000 * start), round(1000 * stop), _NO_OFFSET, _NO_OFFSET)
        frames.append(_frame(b"CHAP", name + times + _text(b"TIT2", title)))
    content = b"".join(frames)
    return b"ID3\x03\0\0" + bytes(len(content) >> shift & 0x7F for shift in (21, 14, 7, 0)) + content


def _text(name: bytes, text: str) -> bytes:
    return _frame(name, _UTF_16 + text.encode("utf-16"))


def _frame(name: bytes, content: bytes) -> bytes:
    return name + pack(">IH", len(content), 0) + content
