"""Works through a recording window by window. This is the long-form loop of upstream's transcribe()."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import ceil, inf

from vocoloco.models.shared.contracts import Services
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.transcribe_window import Heard, WindowTranscriber
from vocoloco.models.whisper.windows import WINDOW_SECONDS, Window, next_window
from vocoloco.types.progress import OnFraction, portion
from vocoloco.types.transcript import Notice, Passage

_SURVEYED_WINDOWS = 5


async def transcribe(
    transcriber: WindowTranscriber, services: Services, bookmark: Bookmark, report: OnFraction
) -> AsyncIterator[Passage]:
    request, duration = transcriber.request, transcriber.recording.duration
    # Times are whole milliseconds, and none may pass the recording's end.
    start, stop = request.start, int(1000 * min(duration, request.stop or inf) + 1e-6) / 1000
    began_at, has_yielded = bookmark.position, False
    while found := await _next_window(transcriber, bookmark.position, stop):
        window, language = found
        if not request.language and not bookmark.languages:
            for surveyed in await _survey(transcriber, window.start, stop):
                report(0)
                impression = await services.recovering(partial(transcriber.impression, surveyed))
                bookmark = bookmark.counting(impression, surveyed.speech_seconds())
        done = portion(report, *((time - start) / (stop - start) for time in (window.start, window.stop)))
        heard = await services.recovering(partial(transcriber.hear, window, language, bookmark, done))
        bookmark = heard.bookmark
        if bookmark.has_words or bookmark.position < stop or heard.notices:
            has_yielded = True
            yield _passage(heard, request.language)
            if bookmark.position >= stop:
                break
    else:
        is_silent = not bookmark.has_words and (has_yielded or began_at < stop or not request.bookmark)
        notices = (Notice(min(start, stop), stop, "No speech was heard."),) if is_silent else ()
        ended = replace(bookmark, position=max(bookmark.position, stop))
        yield _passage(Heard(ended, notices=notices), request.language)
    report(1)


def _passage(heard: Heard, named: str | None) -> Passage:
    language = (named or heard.bookmark.main_language) if heard.bookmark.has_words else None
    return Passage(heard.segments, language or "und", heard.bookmark.as_json(), heard.notices, heard.evidence)


async def _next_window(transcriber: WindowTranscriber, start: float, stop: float) -> tuple[Window, str | None] | None:
    """With its language, if the request names one. No window crosses the edge of a language range."""
    recording, request = transcriber.recording, transcriber.request
    edges = {round(edge, 3) for span in request.language_ranges for edge in span[:2]}
    for begin, end in pairwise([start, *sorted(edge for edge in edges if start < edge < stop), stop]):
        if begin < end and (window := await next_window(recording, begin, end)):
            if not request.timestamps and end - begin <= WINDOW_SECONDS:  # exactly what upstream would hear
                window = Window.of(recording, begin, end)
            named = (language for first, last, language in request.language_ranges if first <= (begin + end) / 2 < last)
            return window, next(named, request.language)
    return None


async def _survey(transcriber: WindowTranscriber, start: float, stop: float) -> list[Window]:
    """Windows from all over a long recording, to vote on its language, so that its opening does not decide."""
    count = min(_SURVEYED_WINDOWS, ceil((stop - start) / WINDOW_SECONDS))
    edges = [round(start + (stop - start) * index / count, 3) for index in range(count + 1) if count > 1]
    found = [await _next_window(transcriber, *part) for part in pairwise(edges)]
    windows = [window for window, named in filter(None, found) if not named]
    return windows if len(windows) > 1 else []
