"""Works through a recording. It is cut at pauses into stretches, many of which are heard at once.

Within a stretch, this is the long-form loop of upstream's transcribe(). A stretch waits for the text of the one
before it only if it leaves something out without. The text does not depend on how many are heard together, nor on
where a job is resumed.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil, inf

from vocoloco.audio.activity import clipped, joined, total_seconds
from vocoloco.models.shared.contracts import Services
from vocoloco.models.shared.speech_finder import SpeechFinder
from vocoloco.models.shared.streams import in_order, resumed
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper import languages
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.decoding import Decoders, Impression
from vocoloco.models.whisper.transcribe_window import NOTABLE_SECONDS, Heard, WindowTranscriber
from vocoloco.models.whisper.windows import WINDOW_SECONDS, Window, end_by, next_window
from vocoloco.types.progress import OnFraction
from vocoloco.types.transcript import Notice, Passage

# These many vote on the language before any is transcribed, so that a recording's first words do not decide.
_SURVEYED_WINDOWS = 5
_TYPICAL_WINDOW_SECONDS = 20


@dataclass(frozen=True)
class Stretch:
    """`window` is all of it, or what is left of one that a resumed job had begun. `named` is the request's language."""

    window: Window
    stop: float
    named: str | None
    is_begun: bool = False


@dataclass(frozen=True)
class Handover:
    """What a stretch leaves to the next: the votes on the language as soon as it can, and later its last bookmark."""

    voted: "asyncio.Future[Bookmark]" = field(default_factory=asyncio.Future)
    ended: "asyncio.Future[Bookmark]" = field(default_factory=asyncio.Future)


@dataclass
class Transcribing:
    """`request` names its languages by their codes. `open_decoders` is told about how many windows there are."""

    finder: SpeechFinder
    request: TranscriptionRequest
    open_decoders: Callable[[int], AbstractAsyncContextManager[Decoders]]
    report: OnFraction
    # The seconds that have been heard of each stretch that is under way, by where it stops.
    _under_way: dict[float, float] = field(default_factory=dict)
    _furthest: float = 0.0

    def __post_init__(self) -> None:
        self.recording = self.finder.recording
        # Dictation may add to the recording meanwhile, and that is left to the next job.
        self._stop = min(self.request.stop or inf, inf if self.recording.is_being_read else self.recording.duration)

    async def passages(self, services: Services, bookmark: Bookmark) -> AsyncGenerator[Passage]:
        request, began_at, has_yielded = self.request, bookmark.position, False
        self._position = bookmark.position
        async with aclosing(resumed(services, lambda: self._hear_from(bookmark))) as windows:
            async for heard in windows:
                notices = (*await self._passed_over(bookmark.position, heard.bookmark.position), *heard.notices)
                bookmark = replace(heard.bookmark, has_words=bookmark.has_words or bool(heard.segments))
                is_last = await self._ends_at(bookmark.position)
                if bookmark.has_words or heard.notices or not is_last:
                    has_yielded = True
                    yield self._passage(replace(heard, bookmark=bookmark, notices=notices))
                    if is_last:
                        break
            else:
                stop = await end_by(self.recording, self._stop)
                is_silent = not bookmark.has_words and (has_yielded or began_at < stop or not request.bookmark)
                silence = (Notice(min(request.start, stop), stop, "No speech was heard."),)
                notices = silence if is_silent else await self._passed_over(bookmark.position, stop)
                yield self._passage(Heard(replace(bookmark, position=max(bookmark.position, stop)), notices=notices))
        self.report(1)

    async def _passed_over(self, start: float, stop: float) -> tuple[Notice, ...]:
        """The detector may be wrong, as it is about singing, so the reader is told what it kept from the model."""
        sounds = await self.finder.other_sounds(start, stop, NOTABLE_SECONDS) if start < stop else []
        return tuple(
            Notice(round(begin, 3), round(end, 3), "There is sound here, but it does not seem to be speech.")
            for begin, end in joined(sounds, NOTABLE_SECONDS)
            if total_seconds(clipped(sounds, begin, end)) >= NOTABLE_SECONDS
        )

    def _passage(self, heard: Heard) -> Passage:
        language = (self.request.language or heard.bookmark.main_language) if heard.bookmark.has_words else None
        return Passage(heard.segments, language or "und", heard.bookmark.as_json(), heard.notices, heard.evidence)

    async def _ends_at(self, time: float) -> bool:
        return await end_by(self.recording, min(self._stop, time + 1)) <= time

    async def _hear_from(self, bookmark: Bookmark) -> AsyncGenerator[Heard]:
        stretches = self._stretches(bookmark)
        opening = [stretch for _ in range(_SURVEYED_WINDOWS) if (stretch := await anext(stretches, None))]
        if not opening:
            return
        rest = min(self._stop, self.recording.expected_seconds) - opening[-1].stop
        async with self.open_decoders(len(opening) + ceil(max(rest, 0) / _TYPICAL_WINDOW_SECONDS)) as decoders:

            async def jobs(earlier: Handover) -> AsyncIterator[Awaitable[list[Heard]]]:
                while stretch := (opening.pop(0) if opening else await anext(stretches, None)):
                    own = Handover()
                    yield self._hear(decoders, stretch, earlier, own)
                    earlier = own

            surveyed, begun = Handover(), await self._survey(decoders, opening, bookmark)
            surveyed.voted.set_result(replace(begun, context=()) if begun.is_context_spare else begun)
            surveyed.ended.set_result(begun)
            async with aclosing(in_order(jobs(surveyed), lambda: decoders.width)) as finished:
                async for windows in finished:
                    self._position = windows[-1].bookmark.position
                    self._under_way.pop(self._position, None)
                    for heard in windows:
                        yield heard

    async def _stretches(self, bookmark: Bookmark) -> AsyncIterator[Stretch]:
        """None crosses the edge of a language range."""
        recording, request, position = self.recording, self.request, bookmark.position
        if position < (stop := min(bookmark.stretch_stop, self._stop)):
            if window := await next_window(self.finder, position, stop):
                yield Stretch(window, stop, self._named(window), is_begun=True)
            position = stop
        edges = {round(edge, 3) for span in request.language_ranges for edge in span[:2]}
        for begin, end in pairwise(
            [position, *sorted(edge for edge in edges if position < edge < self._stop), self._stop]
        ):
            start = begin
            while window := await next_window(self.finder, start, end):
                last = await end_by(recording, min(end, start + 2 * WINDOW_SECONDS))
                if not request.timestamps and last - start <= WINDOW_SECONDS:  # exactly what upstream would hear
                    window = await Window.of(self.finder, start, last)
                yield Stretch(window, window.stop, self._named(window))
                start = window.stop

    def _named(self, window: Window) -> str | None:
        middle, ranges = (window.start + window.stop) / 2, self.request.language_ranges
        return next((language for first, last, language in ranges if first <= middle < last), self.request.language)

    async def _survey(self, decoders: Decoders, opening: list[Stretch], bookmark: Bookmark) -> Bookmark:
        """The windows stay encoded, if there are slots enough. The first also shows how fast the GPU is."""

        async def impression(window: Window) -> Impression:
            with decoders.lend(window) as decoder:
                await decoder.encode(window, self._reporter(window, 0.0))
                return await decoder.impression()

        async def jobs() -> AsyncIterator[Awaitable[Impression]]:
            for window in voters:
                yield impression(window)

        await impression(opening[0].window)
        voters = [] if bookmark.languages else [stretch.window for stretch in opening if not stretch.named]
        if len(voters) > 1:
            impressions = [found async for found in in_order(jobs(), lambda: decoders.width)]
            for window, found in zip(voters, impressions, strict=True):
                bookmark = languages.voted(bookmark, found, window, None)
        return bookmark

    async def _hear(self, decoders: Decoders, stretch: Stretch, earlier: Handover, own: Handover) -> list[Heard]:
        async def windows_from(bookmark: Bookmark) -> list[Heard]:
            window: Window | None = stretch.window
            bookmark, heard = replace(bookmark, stretch_stop=stretch.stop, is_context_spare=False), []
            while window:
                heard.append(await transcriber.hear(window, stretch.named, bookmark, report))
                bookmark = heard[-1].bookmark
                window = await next_window(self.finder, bookmark.position, stretch.stop)
            return heard

        with decoders.lend(stretch.window) as decoder:
            transcriber, report = WindowTranscriber(self.request, decoder), self._reporter(stretch.window, stretch.stop)
            impression = await transcriber.impression(stretch.window, report)
            begun = await earlier.voted
            if not stretch.is_begun:
                begun = languages.voted(begun, impression, stretch.window, stretch.named)
            own.voted.set_result(Bookmark(stretch.stop, languages=begun.languages))

            heard = await windows_from(begun)
            if any(one.has_omission for one in heard) and (before := await earlier.ended).is_context_spare:
                again = await windows_from(replace(before, languages=begun.languages))
                heard = heard if any(one.notices for one in again) else again
        last = replace(heard[-1].bookmark, languages=begun.languages)
        # Dictation carries on with the text so far.
        is_spare = bool(last.context) and not await self._ends_at(stretch.stop)
        own.ended.set_result(ended := replace(last, position=stretch.stop, stretch_stop=0.0, is_context_spare=is_spare))
        return [*heard[:-1], replace(heard[-1], bookmark=ended)]

    def _reporter(self, window: Window, stop: float) -> OnFraction:
        """Turns a stretch's progress into that of the whole, which never goes back."""
        start = self.request.start

        def report(fraction: float) -> None:
            self._under_way[stop] = max(self._under_way.get(stop, 0), fraction * window.seconds if stop else 0)
            done = self._position - start + sum(self._under_way.values())
            self._furthest = max(self._furthest, done / (min(self._stop, self.recording.expected_seconds) - start))
            self.report(min(self._furthest, 1))

        return report
