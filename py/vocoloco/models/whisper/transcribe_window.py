"""Transcribes one window. The result depends only on the recording, the request and a bookmark."""

from dataclasses import dataclass, field, replace

from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper import languages, seeking
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.decoding import Decoder, Impression
from vocoloco.models.whisper.fallback import Attempt, best_attempt
from vocoloco.models.whisper.prompts import context_after, prompts_for
from vocoloco.models.whisper.settings import Settings
from vocoloco.models.whisper.slips import weigh_slips
from vocoloco.models.whisper.windows import Window
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.types.transcript import Evidence, Notice, TranscriptSegment

_ENCODER_SHARE = 0.7
# A briefer sound without words is a cough or a door.
NOTABLE_SECONDS = 2
_OMISSION = "Some of the sound here has no words. Check that nothing is missing."


@dataclass(frozen=True)
class Heard:
    bookmark: Bookmark
    segments: tuple[TranscriptSegment, ...] = ()
    notices: tuple[Notice, ...] = ()
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def has_omission(self) -> bool:
        return any(notice.message == _OMISSION for notice in self.notices)


@dataclass(frozen=True)
class WindowTranscriber:
    """`request` names its languages by their codes."""

    request: TranscriptionRequest
    decoder: Decoder

    @property
    def settings(self) -> Settings:
        return self.decoder.settings

    async def impression(self, window: Window, report: OnFraction = ignore) -> Impression:
        await self.decoder.encode(window, portion(report, 0, _ENCODER_SHARE))
        return await self.decoder.impression()

    async def hear(
        self, window: Window, named: str | None, bookmark: Bookmark, report: OnFraction, *, was_skipped: bool = False
    ) -> Heard:
        """It may stop short of the window's end. `named` is the language that the request gives the window.

        `was_skipped` says that the model has jumped over this stretch, or looped on it, in a longer window.
        """
        impression = await self.impression(window, report)
        if not named and (first := await self._first_of_two_languages(window, impression)):
            return await self.hear(first, named, bookmark, ignore, was_skipped=was_skipped)

        chosen, remark = languages.choose(impression, window, named, bookmark)
        prompts = prompts_for(self.settings, self.request, chosen.context_language, chosen.context)
        coldest, decoding = self.request.temperature, portion(report, _ENCODER_SHARE, 1)
        attempt = await best_attempt(self.decoder, window, prompts, coldest, impression.no_speech, decoding)
        shorter: Window | None
        if attempt is None or attempt.is_worthless or (was_skipped and attempt.is_unsure):
            skip = window.stop if was_skipped or not self.request.timestamps else seeking.after_nothing(window)
            if skip == window.stop or not (attempt and attempt.decoded.has_looped):
                return _nothing(window, skip, bookmark)
            shorter = window.until(skip)  # a loop often breaks when there is less to hear
        else:
            shorter = seeking.before_text(window, attempt.phrases, attempt.omission)
            if shorter is None or was_skipped:
                heard = self._written(window, attempt, impression, chosen, remark)
                return await _weighed(heard, self.decoder, prompts.bare) if self.request.weighs_slips else heard
        return await self.hear(shorter, named, bookmark, ignore, was_skipped=True)

    async def _first_of_two_languages(self, window: Window, impression: Impression) -> Window | None:
        if not languages.may_be_mixed(impression, window):
            return None
        first, second = languages.halves(window)
        early, late = [await self.decoder.impression(half) for half in (first, second)]
        return first if languages.differ(early, late) else None

    def _written(
        self, window: Window, attempt: Attempt, impression: Impression, bookmark: Bookmark, remark: str | None
    ) -> Heard:
        if self.request.timestamps:
            phrases, position = seeking.settle(window, attempt.decoded, attempt.phrases, attempt.omission)
            segments, tokens = (
                [phrase.segment(window.voiced) for phrase in phrases],
                [phrase.tokens for phrase in phrases],
            )
        else:
            segments, position = [TranscriptSegment(window.start, window.stop, attempt.text)], window.stop
            tokens = [[token for token in attempt.decoded.tokens if token < self.settings.rules.end]]
        position = round(position, 3)

        context = context_after(self.settings, bookmark.context, window, segments, tokens) if attempt.is_trusted else ()
        messages = filter(None, (_doubt(attempt, position, is_timed=self.request.timestamps), remark))
        evidence = Evidence(
            start=window.start,
            tokens=tuple(map(tuple, tokens)),
            temperature=attempt.temperature,
            avg_logprob=attempt.decoded.mean_log_probability,
            compression_ratio=attempt.compression_ratio,
            no_speech_prob=impression.no_speech,
        )
        after = replace(bookmark, position=position, context=context)
        return Heard(after, tuple(segments), tuple(Notice(window.start, position, text) for text in messages), evidence)


async def _weighed(heard: Heard, decoder: Decoder, prompt: list[int]) -> Heard:
    slips = await weigh_slips(decoder, prompt, [word for segment in heard.segments for word in segment.words])
    return replace(heard, evidence=replace(heard.evidence, slips=slips))


def _nothing(window: Window, position: float, bookmark: Bookmark) -> Heard:
    passed = window.until(position)
    notice = Notice(passed.start, passed.stop, "There is sound here, but no words could be made out.")
    is_notable = passed.speech_seconds() >= NOTABLE_SECONDS
    return Heard(replace(bookmark, position=passed.stop, context=()), notices=(notice,) if is_notable else ())


def _doubt(attempt: Attempt, position: float, *, is_timed: bool) -> str | None:
    if attempt.repeats:
        return "The text here repeats itself. Check it against the recording."
    if attempt.is_unsure:
        return "The text here is uncertain. Check it against the recording."
    if (attempt.omission and attempt.omission[1] <= position) or not (is_timed or attempt.decoded.has_ended):
        return _OMISSION
    return None
