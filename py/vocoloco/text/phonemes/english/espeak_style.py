"""Rewrites British phonemes in the IPA that Piper's voices were trained on, which is espeak-ng's."""

import re
from dataclasses import replace

from vocoloco.text.phonemes.alphabet import Rewrites, demoted, rewritten, starts_with_vowel, table, unstressed
from vocoloco.text.phonemes.pronunciation import Pronunciation, Token

_LETTERS = str.maketrans(table("A=eɪ I=aɪ W=aʊ Y=ɔɪ Q=əʊ ʧ=tʃ ʤ=dʒ ᵊ=ə"))
_HABITS: Rewrites = (
    ("ɛː", "eə"),
    ("ɪə", "iə"),
    ("n(?=[kɡ])", "ŋ"),
    ("ʊə(?=l|ns)", "uːə"),
    ("(?<=[stʃ])(?=[ln](?:[dstz]|$))", "ə"),
)
# Each applies to the words whose spelling matches the first pattern.
_HABITS_BY_SPELLING = [
    (re.compile(spelling), re.compile(sound), replacement)
    for spelling, sound, replacement in (
        # The vowel of "bath" is that of "trap", and "poor" does not rhyme with "paw".
        ("a(?:s[kpst]|nsw|ft|ff|ugh|n[cdt]|unt|mp|th(?!er)|ph)", "ɑː(?=[sfθ]|n[sdtʧʃ]|mp)", "a"),
        ("[bmp]oor|tour|ure", "(?<=[bmptjʃ][ˈˌ])ɔː", "ʊə"),
        ("^a", "^ə(?=.*ˈ)", "ɐ"),
        ("^e(?:[mn][^aeiou]|[sx])", "^ɪ(?=.*ˈ)", "ɛ"),
        ("[ln]ess$", "ɪs$", "əs"),
        ("ful(?:ly)?$", "fʊl", "fəl"),
        ("ie[sd]$", "ɪ(?=[zd]$)", "i"),
    )
]
_WEAK_FORMS = table("ði=ðɪ ðən=ðɐn")
# Unless a pause follows, these have no stress, even with a capital, and those have only a light one.
_UNSTRESSED = frozenset(
    "i i'd i'll i'm i've you he she it we they her my your his its their and are as at for from if is of or that "
    "this what with".split()
)
_LIGHTLY_STRESSED = frozenset(
    "about above among any before behind being below between beyond going having into over under upon within "
    "without".split()
)
# These voices know no quotation marks, and pause at a dash or a bracket only if it is a comma.
_MARKS = table("—=, (=, )=, …=, “= ”=")


def as_espeak(pronunciation: Pronunciation) -> Pronunciation:
    """`pronunciation` is "en-gb". The words keep their places; of a run of marks, one is kept."""
    tokens: list[Token] = []
    for token, following in zip(pronunciation.tokens, [*pronunciation.tokens[1:], None], strict=False):
        if token.is_word:
            tokens.append(replace(token, phonemes=_word(token, following), has_space_after=True))
        elif (mark := _MARKS.get(token.phonemes, token.phonemes[0])) and tokens:
            if tokens[-1].is_word:
                tokens[-1] = replace(tokens[-1], has_space_after=False)
            elif mark == ",":
                continue
            else:
                tokens.pop()
            tokens.append(replace(token, phonemes=mark, has_space_after=True))
    return Pronunciation(tuple(tokens))


def _word(token: Token, following: Token | None) -> str:
    # An override spans its markup, and its sound is the user's choice.
    if token.stop - token.start > len(token.text):
        return rewritten(token.phonemes, _HABITS).translate(_LETTERS)
    spelling = token.text.lower().replace("’", "'")
    phonemes = _in_habit(spelling, token.phonemes)
    if following and following.is_word:
        if spelling in _UNSTRESSED and not (token.text.isupper() and "ˈ" in phonemes):
            phonemes = unstressed(phonemes)
        elif spelling in _LIGHTLY_STRESSED:
            phonemes = demoted(phonemes)
        is_linked = starts_with_vowel(following.phonemes) and following.text not in ("and", "or")
        phonemes += "ɹ" * (is_linked and spelling.endswith(("r", "re")) and phonemes[-1] in "əː")
    return phonemes


def _in_habit(spelling: str, phonemes: str) -> str:
    phonemes = _WEAK_FORMS.get(phonemes, phonemes)
    for letters, sound, replacement in _HABITS_BY_SPELLING:
        if letters.search(spelling):
            phonemes = sound.sub(replacement, phonemes)
    return rewritten(phonemes, _HABITS).translate(_LETTERS)
