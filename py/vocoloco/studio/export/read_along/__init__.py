"""An EPUB 3 with media overlays, in which a reading app marks each sentence as it is spoken."""

import zipfile
from typing import BinaryIO, cast
from xml.parsers.expat import ExpatError

from vocoloco.audio.encoding import OpenEncoder
from vocoloco.studio.export.captions import caption
from vocoloco.studio.export.mastering import Mastering, write_audio
from vocoloco.studio.export.read_along.book import Book, new_book, original_book
from vocoloco.studio.export.read_along.marking import mark
from vocoloco.studio.export.read_along.package import Clip, audio_path, package_files
from vocoloco.studio.export.voice_track import Timeline
from vocoloco.studio.narration.project import Narration
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, boundaries, portion


async def write_epub(
    project: Narration,
    timelines: list[Timeline],
    file: BinaryIO,
    mastering: Mastering,
    open_encoder: OpenEncoder,
    report: OnFraction,
) -> list[str]:
    """Gives what the user should know of it."""
    head, remarks = project.head, []
    book: Book | None = None
    try:
        book = original_book(await project.attachment(head.epub)) if head.epub else None
    except (ExpatError, InputError, RecursionError):
        remarks.append("The original's pages are not valid XHTML, so the book has new ones.")
    book = book or new_book(project, timelines)

    texts = [caption(entry.segment, head.cast) for timeline in timelines for entry in timeline.entries]
    marks, changed = mark(book.pages, texts)
    if changed:
        remarks.append(f"The pages keep the original's text, from which {changed:,} of the segments now differ.")
    clips: list[Clip] = []
    spans = iter(marks)
    for chapter, timeline in enumerate(timelines):
        stops = [*(entry.start for entry in timeline.entries[1:]), timeline.seconds]
        unmarked_from: float | None = None
        for entry, stop in zip(timeline.entries, stops, strict=True):
            # What is on no page is spoken while its neighbour is marked.
            start, own = entry.start if unmarked_from is None else unmarked_from, next(spans)
            edges = (
                [start + (stop - start) * share for share in boundaries(span.letters for span in own)] if own else []
            )
            clips += [Clip(span.page, span.id, chapter, *edges[index : index + 2]) for index, span in enumerate(own)]
            if not own and clips and clips[-1].chapter == chapter:
                clips[-1] = clips[-1]._replace(stop=stop)
            else:
                unmarked_from = None if own else start

    cover = await project.attachment(head.cover) if head.cover else None
    shares = boundaries(timeline.seconds for timeline in timelines)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/epub+zip")
        for path, content in package_files(book, head, cover, clips):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
        for chapter in sorted({clip.chapter for clip in clips}):
            with archive.open(zipfile.ZipInfo(audio_path(book, chapter)), "w") as member:
                report_part = portion(report, *shares[chapter : chapter + 2])
                await write_audio(
                    project, timelines[chapter], cast(BinaryIO, member), mastering, open_encoder, report_part
                )
    return remarks
