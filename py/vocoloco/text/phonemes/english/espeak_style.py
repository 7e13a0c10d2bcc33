"""Rewrites British phonemes in the IPA that Piper's voices were trained on, which is espeak-ng's."""

from dataclasses import replace

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten, starts_with_vowel, table
from vocoloco.text.phonemes.pronunciation import Pronunciation, Token

_LETTERS = str.maketrans(table("A=eɪ I=aɪ W=aʊ Y=ɔɪ Q=əʊ ʧ=tʃ ʤ=dʒ ᵊ=ə"))
_HABITS: Rewrites = (
    ("ɛː", "eə"),
    ("ɪə", "iə"),
    ("^ə(?=.*ˈ)", "ɐ"),
)
_WEAK_FORMS = table("ði=ðɪ ˌI=I")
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
    spelling = token.text.lower()
    phonemes = rewritten(_WEAK_FORMS.get(token.phonemes, token.phonemes), _HABITS)
    if following and following.is_word and starts_with_vowel(following.phonemes):
        phonemes += "ɹ" * (spelling.endswith(("r", "re")) and phonemes[-1] in "əː")
    return phonemes.translate(_LETTERS)
