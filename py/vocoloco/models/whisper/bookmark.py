"""All that is needed to carry on after a window. Projects store it, so its JSON has a version."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vocoloco.models.whisper.decoding import Impression
from vocoloco.types.errors import InputError

_VERSION = 2  # the first lacked the last two fields
_LANGUAGES_KEPT = 5


@dataclass(frozen=True)
class Bookmark:
    position: float
    has_words: bool = False
    # The latest tokens, and the language that they were heard in.
    context: tuple[int, ...] = ()
    context_language: str = ""
    # For each likely language: about how many seconds of it were heard, and the surest that a window was of it.
    languages: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # Where the stretch ends that it is in the middle of, if it is.
    stretch_stop: float = 0.0
    # Whether the context is of a stretch that has ended. The next is told it only if it fails without.
    is_context_spare: bool = False

    @property
    def main_language(self) -> str | None:
        return max(self.languages, key=self.languages.__getitem__, default=None)

    def counting(self, impression: Impression, seconds: float) -> "Bookmark":
        """With the vote of a window that has this much speech."""
        votes = dict(self.languages)
        for language, chance in impression.languages.items():
            heard, surest = votes.get(language, (0.0, 0.0))
            votes[language] = heard + chance * seconds * (1 - impression.no_speech), max(surest, chance)
        likeliest = sorted(votes, key=lambda language: (votes[language], language), reverse=True)[:_LANGUAGES_KEPT]
        rounded = {language: (round(votes[language][0], 3), round(votes[language][1], 3)) for language in likeliest}
        return replace(self, languages=rounded)

    def as_json(self) -> dict[str, Any]:
        languages = {language: list(vote) for language, vote in self.languages.items()}
        return asdict(self) | {"version": _VERSION, "context": list(self.context), "languages": languages}

    @staticmethod
    def parse(fields: Mapping[str, Any]) -> "Bookmark":
        if fields.get("version", _VERSION) not in (1, _VERSION):
            raise InputError("This transcript was begun by another release of VocoLoco. Update, or start it again.")
        try:
            bookmark = Bookmark(
                round(1000 * fields["position"]) / 1000,
                bool(fields["has_words"]),
                tuple(map(int, fields["context"])),
                str(fields["context_language"]),
                {code: (float(heard), float(surest)) for code, (heard, surest) in fields["languages"].items()},
                float(fields.get("stretch_stop", 0)),
                bool(fields.get("is_context_spare")),
            )
            if min((bookmark.position, *bookmark.context)) < 0:
                raise ValueError("a negative time or token")
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError("The bookmark is damaged. Start the transcript again.") from error
        return bookmark
