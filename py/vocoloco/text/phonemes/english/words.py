"""Finds the sound of one word: in the lexicons, then from its parts, and only then by a guess."""

import re
from collections.abc import Callable
from typing import NamedTuple

from vocoloco.text.phonemes.alphabet import (
    ENGLISH_VOWELS,
    demoted,
    lightly_stressed,
    starts_with_vowel,
    stressed,
    table,
    unstressed,
)
from vocoloco.text.phonemes.english import affixes
from vocoloco.text.phonemes.english.affixes import Affix
from vocoloco.text.phonemes.english.lexicon import Lexicon
from vocoloco.text.phonemes.english.spellings import other_spellings

LookUp = Callable[[str], str]

_MOST_AFFIXES = 3
_LONGEST_DERIVED = 40
_LONGEST_INITIALISM = 4
# The humps of "iPhone" and "HTMLParser".
_HUMP = re.compile(r"[A-Z]?[a-z']+|[A-Z]+(?:'?s)?(?![a-z])|[A-Z]")
# As in "O'Hare", "d'Arcy" and "t'other".
_ELIDED_PARTICLES = table("o=O d=də l=lə m=mə t=tə y=jə th=ðə")
_SYLLABLE = re.compile(f"[{ENGLISH_VOWELS}]+")


class Sound(NamedTuple):
    phonemes: str
    is_guess: bool = False


class Words:
    """A word is ASCII letters, perhaps with apostrophes and hyphens. Its case tells a name or an initialism."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def pronounce(self, word: str) -> Sound:
        if len(word) == 1:
            return Sound(self._lexicon.spell(word))
        if phonemes := self._gold(word):
            return Sound(phonemes)
        if "-" in word:
            return self._hyphenated(word)
        if "'" in word:
            return self._with_apostrophe(word)
        if word.isupper():
            return self._in_capitals(word)
        if not word[1:].islower():
            return self._in_mixed_case(word)
        return self._plain(word)

    def is_elided(self, word: str) -> bool:
        """Whether an apostrophe at one end stands for letters, and is not a quotation mark."""
        return bool(self._lexicon.gold(word.lower()) or self._elided(word.lower().rpartition("-")[2]))

    def with_suffix(self, stem: str, phonemes: str, suffix: Affix) -> str:
        return phonemes and affixes.with_suffix(stem, phonemes, suffix, is_british=self._lexicon.is_british)

    def _gold(self, word: str) -> str:
        gold = self._lexicon.gold
        return gold(word) or gold(word.lower()) or gold(word.capitalize())

    def _plain(self, word: str) -> Sound:
        lower = word.lower()
        if not re.search("[aeiouy]", lower):
            return Sound(self._lexicon.cmudict(lower) or self._lexicon.spell(lower))
        if phonemes := self._listed(word):
            return Sound(phonemes)
        # A name has short words in it by chance.
        shortest = 3 if word.islower() else 5
        if len(word) <= _LONGEST_DERIVED:
            if phonemes := self._derived(lower, shortest, _MOST_AFFIXES):
                return Sound(phonemes)
            if compound := self._compound(lower):
                return Sound(compound.phonemes, compound.is_guess or not word.islower())
        return Sound(self._lexicon.guess(lower), is_guess=True)

    def _listed(self, word: str) -> str:
        """A gold word's inflection is truer to the accent than CMUdict, but "Thales" is no plural."""
        lower = word.lower()
        inflected = self._inflected(lower, self._lexicon.gold) or self._inflected(lower, self._gold_name)
        if inflected and word.islower():
            return inflected
        listed = self._lexicon.cmudict(lower)
        return inflected if inflected and (not listed or _outline(listed) == _outline(inflected)) else listed

    def _gold_name(self, word: str) -> str:
        return self._lexicon.gold(word.capitalize()) if len(word) > 3 else ""

    def _common(self, word: str) -> str:
        """A word in lower case that is no name."""
        return self._lexicon.gold(word) or self._inflected(word, self._lexicon.gold)

    def _inflected(self, word: str, look_up: LookUp) -> str:
        return self._suffixed(word, affixes.INFLECTIONS, look_up, 2)

    def _suffixed(self, word: str, suffixes: tuple[Affix, ...], look_up: LookUp, shortest: int) -> str:
        for suffix in suffixes:
            for stem in affixes.stems(word, suffix):
                if len(stem) >= shortest and (phonemes := look_up(stem)):
                    # "Being" is stressed, though "be" is not.
                    return self.with_suffix(stem, stressed(phonemes) if "ˌ" not in phonemes else phonemes, suffix)
        return ""

    def _derived(self, word: str, shortest: int, depth: int) -> str:
        """By another spelling or by up to `depth` affixes. The fewest affixes win."""
        for variant in other_spellings(word):
            if phonemes := self._common(variant) or (shortest < len(word) - 2 and self._lexicon.cmudict(variant)):
                return phonemes

        def known(stem: str) -> str:
            # CMUdict has a surname for nearly every short run of letters.
            return (
                self._common(stem) or (len(stem) > 4 and (self._gold_name(stem) or self._lexicon.cmudict(stem))) or ""
            )

        def derived(stem: str) -> str:
            return self._derived(stem, max(shortest, 4), depth - 1)

        for look_up in (self._lexicon.gold, known, derived)[: 3 if depth > 1 else 2]:
            phonemes = (
                self._suffixed(word, affixes.INFLECTIONS, look_up, 3)
                or self._suffixed(word, affixes.SUFFIXES, look_up, shortest)
                or self._prefixed(word, look_up, max(shortest, 4))
            )
            if phonemes:
                return phonemes
        return ""

    def _prefixed(self, word: str, look_up: LookUp, shortest: int) -> str:
        for prefix in affixes.PREFIXES:
            stem = word.removeprefix(prefix.letters)
            if shortest <= len(stem) < len(word):
                # One letter is too little to go on, unless the rest is a plain word.
                phonemes = look_up(stem) if len(prefix.letters) > 1 else self._common(stem)
                if phonemes:
                    return affixes.with_prefix(prefix, stressed(phonemes), is_british=self._lexicon.is_british)
        return ""

    def _compound(self, word: str) -> Sound | None:
        """Two common words are sure, unless both are short. A part from CMUdict may be a surname."""
        cuts = sorted(range(3, len(word) - 2), key=lambda cut: abs(2 * cut - len(word)))

        def listed(part: str) -> str:
            return (len(part) > 3 and (self._common(part) or self._lexicon.cmudict(part))) or ""

        gold = self._lexicon.gold
        for heads, tails in ((gold, gold), (gold, self._common), (self._common, self._common), (listed, listed)):
            for cut in cuts:
                if (head := heads(word[:cut])) and (tail := tails(word[cut:])):
                    phonemes = affixes.joined(word[:cut], stressed(head), demoted(stressed(tail)))
                    return Sound(phonemes, is_guess=heads is listed or len(word) < 7)
        return None

    def _hyphenated(self, word: str) -> Sound:
        closed = word.replace("-", "")
        parts = word.split("-")
        # "To-day" and "re-entered". The parts of "re-cover" and "a-far" would not survive being closed up.
        phonemes = self._inflected(word.lower(), self._gold) or (len(parts) == 2 and self._closed_up(*parts))
        if phonemes:
            return Sound(phonemes)
        if len(closed) == len(parts):
            return Sound(self._lexicon.spell(closed))
        sounds = [self._part(part, following) for part, following in zip(parts, [*parts[1:], ""], strict=True)]
        return _run_together(parts, sounds)

    def _closed_up(self, head: str, tail: str) -> str:
        is_prefix = any(head.lower() == prefix.letters for prefix in affixes.PREFIXES)
        return "" if is_prefix or len(head) < 2 or head.isupper() else self._common((head + tail).lower())

    def _part(self, part: str, following: str) -> Sound:
        lower = part.lower()
        if following.lower().startswith(lower) and len(part) <= 2 and not self._lexicon.gold(lower + "-"):
            # A stammer: "w-what".
            onset = re.match(f"[^ˈˌ{ENGLISH_VOWELS}]+", self.pronounce(following).phonemes)
            if onset and not re.search("[aeiou]", lower):
                return Sound(onset[0] + "ə")
        prefix = next((prefix for prefix in affixes.PREFIXES if prefix.letters == lower), None)
        if following and prefix and (part.islower() or len(part) > 1 or following.endswith(("ing", "in'"))):
            return Sound(prefix.sound(is_british=self._lexicon.is_british))
        return Sound("ðə") if lower == "the" else self.pronounce(part)

    def _with_apostrophe(self, word: str) -> Sound:
        lower = word.lower()
        if phonemes := self._elided(lower):
            return Sound(phonemes)
        if word != word.strip("'"):
            return self.pronounce(word.strip("'"))
        for clitic in affixes.CLITICS:
            stem = word[: -len(clitic.letters)]
            if lower.endswith(clitic.letters) and stem:
                # "Lov'd" and "cherish'd".
                if clitic.letters == "'d" and stem.islower() and (past := self._poetic_past(stem)):
                    return Sound(past)
                sound = self.pronounce(stem)
                return Sound(self.with_suffix(stem.lower(), sound.phonemes, clitic), sound.is_guess)
        # "Ev'ry", "heav'n" and "O'Brien".
        phonemes = self._lexicon.cmudict(lower) or self._common(lower.replace("'", "e"))
        if phonemes:
            return Sound(phonemes)
        head, _, tail = word.partition("'")
        if len(tail) > 1 and (onset := _ELIDED_PARTICLES.get(head.lower())):
            sound = self.pronounce(tail)
            onset = onset.replace("O", "Q") if self._lexicon.is_british else onset
            onset = onset.removesuffix("ə") if starts_with_vowel(sound.phonemes) else onset
            return Sound(onset + sound.phonemes, sound.is_guess)
        return self.pronounce(word.replace("'", "").capitalize() if word[0].isupper() else lower.replace("'", ""))

    def _poetic_past(self, stem: str) -> str:
        return "" if self._lexicon.gold(stem) else self._common(stem + "ed")

    def _elided(self, word: str) -> str:
        """Dialect: a dropped g, d or h."""
        if word.endswith("in'") and len(word) > 4:
            full = word[:-1] + "g"
            if not self._lexicon.gold(word[:-1]) or self._common(full):
                return re.sub("ŋ$", "n", self._common(full) or self._derived(full, 3, 2))
        if word in ("an'", "ol'", "th'"):
            return {"an'": "ən", "th'": "ðə"}.get(word) or self._lexicon.gold("old")[:-1]
        if (
            re.match("'[aeiou]", word)
            and (len(word) == 2 or not self._common(word[1:]))
            and word not in ("'a", "'i", "'o")
        ):
            return self._common("h" + word[1:]).removeprefix("h")
        return ""

    def _in_capitals(self, word: str) -> Sound:
        lower = word.lower()
        listed = self._listed(word.capitalize()) if len(word) > 2 else ""
        is_spelled_there = len(re.findall(f"[{ENGLISH_VOWELS}]", listed)) >= len(word)
        if listed and not is_spelled_there and re.search("[aeiouy]", lower):
            return Sound(listed)
        if listed or len(word) <= _LONGEST_INITIALISM or not re.search("[aeiouy]", lower):
            return Sound(self._lexicon.spell(word))
        return self._plain(word.capitalize())

    def _in_mixed_case(self, word: str) -> Sound:
        if word.endswith("s") and word[:-1].isupper():
            singular = self.pronounce(word[:-1])
            return Sound(self.with_suffix(word[:-1], singular.phonemes, affixes.S), singular.is_guess)
        if phonemes := self._lexicon.cmudict(word.lower()):
            return Sound(phonemes)
        humps = _HUMP.findall(word)
        sounds = [Sound("mək") if hump == "Mc" else self.pronounce(hump) for hump in humps]
        return _run_together(humps, sounds)


def _run_together(parts: list[str], sounds: list[Sound]) -> Sound:
    """As misaki joins them: where most parts have a main stress, the shorter half give theirs up."""
    pieces = [sound.phonemes for sound in sounds]
    if len(parts) == 2 and len(parts[0]) == 1 and "ˈ" in pieces[0]:
        pieces[1] = demoted(pieces[1])
    elif sum("ˈ" in piece for piece in pieces) > (len(pieces) + 1) // 2:
        lightest = sorted(range(len(pieces)), key=lambda index: ("ˈ" in pieces[index], len(pieces[index])))
        for index in lightest[: len(pieces) // 2]:
            pieces[index] = demoted(pieces[index])
    phonemes = pieces[0]
    for spelling, piece in zip(parts, pieces[1:], strict=False):
        phonemes = affixes.joined(spelling, phonemes, piece)
    return Sound(lightly_stressed(phonemes), any(sound.is_guess for sound in sounds))


def _outline(phonemes: str) -> str:
    """The consonants and the places of the vowels, on which lexicons agree."""
    return _SYLLABLE.sub("V", re.sub("[ːɹj]", "", unstressed(phonemes))).replace("ɾ", "t")
