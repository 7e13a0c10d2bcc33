"""Works through a recording window by window. This is the long-form loop of upstream's transcribe()."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import ceil, inf

from vocoloco.audio.activity import active_spans
from vocoloco.models.shared.contracts import Services
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.transcribe_window import Heard, WindowTranscriber
from vocoloco.models.whisper.windows import WINDOW_SECONDS, Window, next_window
from vocoloco.types.progress import OnFraction, portion
from vocoloco.types.transcript import Notice, Passage

_SURVEYED_WINDOWS = 5


@dataclass(frozen=True)
class LongFormTranscriber:
    window_transcriber: WindowTranscriber
    services: Services

    async def passages(self, bookmark: Bookmark, report: OnFraction) -> AsyncIterator[Passage]:
        request, duration = self.window_transcriber.request, self.window_transcriber.pcm_file.duration
        # Times are whole milliseconds, and none may pass the recording's end.
        start, stop = request.start, int(1000 * min(duration, request.stop or inf) + 1e-6) / 1000
        began_at, has_yielded = bookmark.position, False
        while found := await self._next_window(bookmark.position, stop):
            window, language = found
            if not request.language and not bookmark.languages:
                bookmark = await self._survey(bookmark, window.start, stop, report)
            done = portion(report, *((time - start) / (stop - start) for time in (window.start, window.stop)))
            heard = await self.services.recovering(
                partial(self.window_transcriber.hear, window, language, bookmark, done)
            )
            bookmark = heard.bookmark
            if bookmark.has_words or bookmark.position < stop or heard.notices:
                has_yielded = True
                yield self._passage(heard)
                if bookmark.position >= stop:
                    break
        else:
            is_silent = not bookmark.has_words and (has_yielded or began_at < stop or not request.bookmark)
            notices = (Notice(min(start, stop), stop, "No speech was heard."),) if is_silent else ()
            yield self._passage(Heard(replace(bookmark, position=max(bookmark.position, stop)), notices=notices))
        report(1)

    def _passage(self, heard: Heard) -> Passage:
        bookmark = heard.bookmark
        language = (self.window_transcriber.request.language or bookmark.main_language) if bookmark.has_words else None
        return Passage(heard.segments, language or "und", bookmark.as_json(), heard.notices, heard.evidence)

    async def _next_window(self, position: float, stop: float) -> tuple[Window, str | None] | None:
        """With its language, if the request names one. No window crosses the edge of a language range."""
        pcm_file, request, ranges = (
            self.window_transcriber.pcm_file,
            self.window_transcriber.request,
            self.window_transcriber.request.language_ranges,
        )
        inner = sorted({round(edge, 3) for span in ranges for edge in span[:2] if position < round(edge, 3) < stop})
        for begin, end in pairwise([position, *inner, stop]):
            if begin < end and (window := await next_window(pcm_file, begin, end)):
                if not request.timestamps and end - begin <= WINDOW_SECONDS:  # exactly what upstream would hear
                    window = Window(begin, end, active_spans(pcm_file, begin, end))
                named = (language for first, last, language in ranges if first <= (begin + end) / 2 < last)
                return window, next(named, request.language)
        return None

    async def _survey(self, bookmark: Bookmark, start: float, stop: float, report: OnFraction) -> Bookmark:
        """Lets windows from all over a long recording vote on its language, so that its opening does not decide."""
        count = min(_SURVEYED_WINDOWS, ceil((stop - start) / WINDOW_SECONDS))
        edges = [round(start + (stop - start) * index / count, 3) for index in range(count + 1) if count > 1]
        windows = [found[0] for part in pairwise(edges) if (found := await self._next_window(*part)) and not found[1]]
        for window in windows if len(windows) > 1 else []:
            report(0)
            impression = await self.services.recovering(partial(self.window_transcriber.impression, window))
            bookmark = bookmark.counting(impression, window.speech_seconds())
        return bookmark
