"""Finds the sound of one word: in the lexicons, then from its parts, and only then by a guess."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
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
_SHORTEST_STEM = 3
_SHORTEST_STEM_OF_NAME = 5
_LONGEST_DERIVED = 40
_LONGEST_INITIALISM = 4
_SHORTEST_SURE_COMPOUND = 8
_NOISE = re.compile("[bgp]+rr+|p?s+h+t?|ps{2,}t|(?=.*(.)\\1\\1)(?:[fmnsz]+|h+[mn]+|pf+t?)")
_ONE_SOUND = re.compile(r"(.)\1|[cpst]h")
# The humps of "iPhone" and "HTMLParser".
_HUMP = re.compile(r"[A-Z]?[a-z']+|[A-Z]+(?:'?s)?(?![a-z])|[A-Z]")
# As in "O'Hare", "d'Arcy" and "t'other".
_ELIDED_PARTICLES = table("o=O d=də l=lə m=mə t=tə y=jə th=ðə")
_CLIPPED = table("an'=ən th'=ðə i'=ɪ wi'=wɪ t'=tə d'=də y'=jə")
_ROUGH = str.maketrans("aɛɔɒɪʊɾ", "ææɑɑiut", "ːɹj")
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
            return Sound(self._without_vowel(lower))
        if phonemes := self._listed(word):
            return Sound(phonemes)
        # A name has short words in it by chance.
        shortest = _SHORTEST_STEM if word.islower() else _SHORTEST_STEM_OF_NAME
        if len(word) <= _LONGEST_DERIVED:
            if phonemes := self._derived(lower, shortest, 1) or (self._without_g(word) if word.islower() else ""):
                return Sound(phonemes)
            compound = self._compound(lower)
            if (compound is None or compound.is_guess) and (phonemes := self._derived(lower, shortest, _MOST_AFFIXES)):
                return Sound(phonemes)
            if compound:
                return Sound(compound.phonemes, compound.is_guess or not word.islower())
        guess = self._lexicon.guess
        place = not word.islower() and self._suffixed(lower, affixes.PLACE_ENDINGS, guess, _SHORTEST_STEM)
        return Sound(place or guess(lower), is_guess=True)

    def _without_vowel(self, word: str) -> str:
        """Letters, unless it is a noise such as "shhh" or "brrr"."""
        if phonemes := self._lexicon.cmudict(word):
            return phonemes
        if _NOISE.fullmatch(word):
            purr = "ˈɜː" if self._lexicon.is_british else "ˈɜɹ"
            return re.sub(r"(.)\1+", r"\1", word).replace("sh", "ʃ").replace("g", "ɡ").replace("r", purr)
        return self._lexicon.spell(word)

    def _listed(self, word: str) -> str:
        """A gold word's inflection is truer to the accent than CMUdict, but "Thales" is no plural."""
        lower = word.lower()
        inflected = self._gold_inflection(lower) or self._inflected(lower, self._gold_name)
        if inflected and word.islower():
            return inflected
        listed = self._lexicon.cmudict(lower)
        return inflected if inflected and (not listed or _outline(listed) == _outline(inflected)) else listed

    def _gold_inflection(self, word: str) -> str:
        """Where two stems would do, as "rang" and "range" for "ranging", CMUdict's entry tells which."""
        look_up = self._lexicon.gold if word.endswith("s") else self._gold_verb
        readings = list(self._with_suffixes(word, affixes.INFLECTIONS, look_up, _SHORTEST_STEM))
        if len(readings) > 1 and (listed := self._lexicon.cmudict(word)):
            return max(readings, key=lambda reading: SequenceMatcher(None, reading, listed).ratio())
        return readings[0] if readings else ""

    def _gold_verb(self, word: str) -> str:
        usual = self._lexicon.gold(word)
        return usual and (self._lexicon.gold_reading(word, "VERB") or usual)

    def _gold_name(self, word: str) -> str:
        return self._lexicon.gold(word.capitalize()) if len(word) > 3 else ""

    def _common(self, word: str) -> str:
        """A word in lower case that is no name."""
        return self._lexicon.gold(word) or self._gold_inflection(word)

    def _inflected(self, word: str, look_up: LookUp) -> str:
        return self._suffixed(word, affixes.INFLECTIONS, look_up, _SHORTEST_STEM)

    def _suffixed(self, word: str, suffixes: tuple[Affix, ...], look_up: LookUp, shortest: int) -> str:
        return next(self._with_suffixes(word, suffixes, look_up, shortest), "")

    def _with_suffixes(self, word: str, suffixes: tuple[Affix, ...], look_up: LookUp, shortest: int) -> Iterator[str]:
        for suffix in suffixes:
            for stem in affixes.stems(word, suffix):
                phonemes = look_up(stem) if len(stem) >= max(shortest, suffix.shortest_stem) else ""
                if phonemes and affixes.could_drop(word, stem, phonemes):
                    # "Makes" has a main stress, though gold gives "make" none.
                    yield self.with_suffix(stem, stressed(phonemes), suffix)

    def _derived(self, word: str, shortest: int, depth: int) -> str:
        """By another spelling or by up to `depth` affixes. The fewest affixes win."""
        for cut in range(1, len(word) - 2):
            if phonemes := self._common(f"{word[:cut]}-{word[cut:]}"):
                return phonemes
        for variant in other_spellings(word):
            if phonemes := self._common(variant) or (
                self._lexicon.cmudict(variant) if shortest < len(word) - 2 else ""
            ):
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
                self._inflected(word, look_up)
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
        """Two common words make a sure compound, unless it is short. A part from CMUdict may be a surname."""
        cuts = sorted(range(3, len(word) - 2), key=lambda cut: abs(2 * cut - len(word)))
        is_short = len(word) < _SHORTEST_SURE_COMPOUND
        cuts = [cut for cut in cuts if not (is_short and _ONE_SOUND.match(word, cut - 1))]

        def listed(part: str) -> str:
            return (len(part) > 3 and (self._common(part) or self._lexicon.cmudict(part))) or ""

        gold = self._lexicon.gold
        for heads, tails in ((gold, gold), (gold, self._common), (self._common, self._common), (listed, listed)):
            for cut in cuts:
                if (head := heads(word[:cut])) and (tail := tails(word[cut:])):
                    phonemes = affixes.joined(word[:cut], stressed(head), demoted(stressed(tail)))
                    return Sound(phonemes, is_guess=heads is listed or is_short)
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
        sounds = [
            # "Anti-US" and "UN-backed".
            Sound(self._lexicon.spell(part))
            if len(part) == 2 and part.isupper() and not word.isupper()
            else self._part(part, following)
            for part, following in zip(parts, [*parts[1:], ""], strict=True)
        ]
        return _run_together(parts, sounds)

    def _closed_up(self, head: str, tail: str) -> str:
        is_prefix = any(head.lower() == prefix.letters for prefix in affixes.PREFIXES)
        return (
            ""
            if is_prefix or len(head) < 2 or head.isupper() or tail.isupper()
            else self._common((head + tail).lower())
        )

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
                # "Lov'd" and "heav'n" have only lost an e.
                if not self._gold(stem) and (full := self._common(lower.replace("'", "e"))):
                    return Sound(full)
                sound = self.pronounce(stem)
                return Sound(self.with_suffix(stem.lower(), sound.phonemes, clitic), sound.is_guess)
        # "Ev'ry" and "O'Brien".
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

    def _elided(self, word: str) -> str:
        """Dialect: a dropped g, d, t or h."""
        if word.endswith("in'"):
            # "Again" and "Spain" are whole, and the mark after them closes a quotation.
            is_whole = self._gold(word[:-1]) and not self._lexicon.cmudict(word[:-1] + "g")
            return "" if is_whole else self._without_g(word[:-1]) or self._without_last_stop(word[:-1])
        if word in _CLIPPED:
            return _CLIPPED[word]
        if re.search("[nlps]'$", word):
            return self._without_last_stop(word[:-1])
        if re.fullmatch("'[aeiou].+|'e", word) and (word == "'e" or not self._common(word[1:])):
            return self._common("h" + word[1:]).removeprefix("h")
        return ""

    def _without_g(self, word: str) -> str:
        """For "goin" and "a-fishin"."""
        if not word.endswith("in") or len(word) < 4:
            return ""
        full = self._common(word + "g") or ("" if self._lexicon.gold(word) else self._lexicon.cmudict(word + "g"))
        return re.sub("ŋ$", "n", full)

    def _without_last_stop(self, word: str) -> str:
        """For "roun", "mos" and "didn"."""
        endings = () if self._common(word) else ("d", "t", "'t")
        return next(filter(None, (self._common(word + ending) for ending in endings)), "")[:-1]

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
        cmudict = self._lexicon.cmudict
        if phonemes := cmudict(word.lower()) or self._suffixed(word.lower(), (affixes.S,), cmudict, _SHORTEST_STEM):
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
    """The consonants, the places of the vowels and roughly the stressed one, on which lexicons agree."""
    rough = phonemes.translate(_ROUGH)
    return _SYLLABLE.sub("V", unstressed(rough)) + rough.partition("ˈ")[2][:1]
