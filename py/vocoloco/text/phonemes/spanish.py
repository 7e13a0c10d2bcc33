"""Castilian Spanish by rules, in the phonemes that Kokoro's Spanish voices were trained on."""

import re

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten, table
from vocoloco.text.phonemes.by_rules import RulePhonemizer

_UNSTRESSED = frozenset(
    "a al con de del e el en la las le les lo los me mi mis nos o os por que quien se si sin su sus te "
    "tras tu tus u y".split()
)
_LIGHTLY_STRESSED = frozenset(
    "ante aunque bajo como contra cuando desde donde entre hacia hasta mientras nuestra nuestras nuestro nuestros "
    "para pero porque sobre vuestra vuestras vuestro vuestros".split()
)
# The old x that sounds as j.
_OLD_X = re.compile("^(m[eé]|oa|te)x(?=ic|ac|a[sn])")
_VOWEL = "[aeiouáéíóú]"
# Capitals stand for sounds that a later rule must not take for letters.
_LETTERS: Rewrites = (
    ("'", ""),
    ("ch", "ʧ"),
    ("^sh|sh$", "ʃ"),
    ("ll", "ʎ"),
    ("ñ", "ɲ"),
    ("^x|^ps", "s"),
    ("x", "ks"),
    ("j|g(?=[eiéí])", "x"),
    ("gu(?=[eiéí])|g", "ɡ"),
    ("z|c(?=[eiéí])", "θ"),
    ("qu(?=[eiéí])|ck|[cq]", "k"),
    ("ü", "u"),
    ("v", "b"),
    ("rr|^r|(?<=[lns])r", "R"),
    ("r", "ɾ"),
    ("R", "r"),
    (f"y(?={_VOWEL})", "ʝ"),
    ("(?<=[aeouáéó])y", "J"),
    ("y", "i"),
    # A weak vowel beside another is a glide. After a cluster, as in "cruel" and "patria", it stays nearly a vowel.
    ("(?:(?<=[bdfkptɡ][ɾl])|(?<=^[lr]))u(?=[aeioáéíó])", "V"),
    ("(?:(?<=[bdfkptɡ][ɾl])|(?<=r)|(?<=^l))i(?=[aeouáéóú])", "E"),
    ("u(?=[aeioáéíó])", "w"),
    ("i(?=[aeouáéóú])", "j"),
    ("(?<=[aeoáéó])i", "J"),
    ("(?<=[aeoáéó])u", "U"),
    ("h", ""),
)
_SOUNDS: Rewrites = (
    ("ˈe(?=n[^aeiouáéíóújw])", "ˈɛ"),
    ("V", "u"),
    ("E|(?<=[áé])J", "i"),
    ("aJ", "I"),
    ("eJ", "A"),
    ("uJ", "uj"),
    ("J", "ɪ"),
    ("[aá]U", "W"),
    ("U", "ʊ"),
    ("n(?=[bpf])", "m"),
    ("pt", "pːt"),
    ("n(?=[ɡx])", "ŋ"),
    ("(?<=[^m])b(?![bt]|$)", "β"),
    ("(?<=[^n])d(?!m|$)", "ð"),
    ("(?<=[^ŋ])ɡ(?![nm])", "ɣ"),
)
_WITHOUT_ACCENTS = str.maketrans("áéíóú", "aeiou")
_SOFT = table("b=β d=ð ɡ=ɣ")
_NASAL_BEFORE = table("b=m p=m f=m ɡ=ŋ x=ŋ")


class SpanishPhonemizer(RulePhonemizer):
    accent = "es"
    accented_letters = "áéíóúüñ"
    letter_names = table(
        "a=á b=be c=ce d=dé e=é f=efe g=ge h=hache j=jota k=ka l=ele m=eme n=ene ñ=eñe o=ó p=pe q=cu r=erre s=ese "
        "t=té u=ú v=uve w=uvedoble x=equis y=ye z=zeta"
    )

    def word(self, letters: str) -> str:
        # An adverb keeps the stress of its adjective.
        if re.fullmatch(f".*{_VOWEL}.*[aelrz]mente", letters) and len(letters) > len("clemente"):
            return self.word(letters.removesuffix("mente")) + "mˈente"
        sounds = rewritten(_OLD_X.sub(r"\1j", letters), _LETTERS)
        if letters not in _UNSTRESSED:
            sounds = _with_stress(sounds, letters)
        sounds = rewritten(sounds, _SOUNDS).translate(_WITHOUT_ACCENTS)
        return sounds.replace("ˈ", "ˌ") if letters in _LIGHTLY_STRESSED else sounds

    def in_phrase(self, previous: str, phonemes: str, following: str) -> str:
        if previous and previous[-1] not in "mn":
            phonemes = _SOFT.get(phonemes[0], phonemes[0]) + phonemes[1:]
        if phonemes[-1] == "n":
            return phonemes[:-1] + _NASAL_BEFORE.get(following[:1], "n")
        if phonemes[-1] == "d" and re.match("[ˈˌ]?[aeiou]", following):
            return phonemes[:-1] + "ð"
        return phonemes


def _with_stress(sounds: str, letters: str) -> str:
    vowels = [match.start() for match in re.finditer(_VOWEL, sounds)]
    written = [index for index, place in enumerate(vowels) if not sounds[place].isascii()]
    is_on_last = len(vowels) < 2 or not re.search("[aeiouns]$|[^aeiou]y$", letters)
    main = written[-1] if written else len(vowels) - (1 if is_on_last else 2)
    # Every other syllable from the first has a light stress, up to the one before the main.
    marks = dict.fromkeys(range(0, main - 1, 2), "ˌ") | {main: "ˈ"}
    for index, place in reversed(list(enumerate(vowels))):
        sounds = sounds[:place] + marks.get(index, "") + sounds[place:]
    return sounds
