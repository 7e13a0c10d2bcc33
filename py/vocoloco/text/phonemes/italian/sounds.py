"""From Italian letters to the phonemes that Kokoro's Italian voices were trained on."""

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten, table, unstressed
from vocoloco.text.phonemes.by_rules import RulePhonemizer
from vocoloco.text.phonemes.italian.stress import with_accent

_UNSTRESSED = frozenset(
    "a ad ai al c'è che chi ci col con da dai dal del di e ed fra fu gli ha hai ho i il in la le li lo ma mi ne nel "
    "non o per quel se si su sul ti tra un vi".split()
)
_LIGHTLY_STRESSED = frozenset(
    "agli alla alle allo anche aveva avrebbe come dagli dalla dalle dallo degli dei della delle dello era loro mentre "
    "mia mie mio negli nei nella nelle nello ogni perché quella quelle questa queste questi questo senza sia sono sua "
    "sue sugli sulla sulle sullo suo tua tue tuo una uno verso".split()
)
_VOWELS = "aeiouàèéìòóù"
_VOWEL, _FRONT = f"[{_VOWELS}]", "[eièéì]"
_LETTERS: Rewrites = (
    ("x", "ks"),
    ("ph", "f"),
    ("sh", "ʃ"),
    # After these the i only marks the consonant as soft.
    (f"sci(?={_VOWEL})|sc(?={_FRONT})", "ʃ"),
    (f"gli(?={_VOWEL})|gl(?=[iì])", "ʎ"),
    (f"cci(?={_VOWEL})|cc(?={_FRONT})", "ʧː"),
    (f"ci(?={_VOWEL})|c(?={_FRONT})", "ʧ"),
    (f"ggi(?={_VOWEL})|gg(?={_FRONT})", "ʤː"),
    (f"gi(?={_VOWEL})|g(?={_FRONT})", "ʤ"),
    (f"(?<=[àèéìòóù])gn(?={_VOWEL})", "ɲɲ"),
    ("gn", "ɲ"),
    (f"(?<=[qg])u(?={_VOWEL})", "w"),
    ("[cq]", "k"),
    ("g", "ɡ"),
    ("h", ""),
    # The z of "mezzo" and of the verbs in -izzare is voiced, and so is one that opens a word.
    ("(?:(?<=..[iì])|(?<=m[eè])|(?<=^a))zz", "ʣː"),
    ("zz", "ʦː"),
    ("^z(?![iì][oaet]|[uù][kp]|[aà]mp)|(?<=pr[aà]n)z|(?<=rom[aà]n)z", "ʣ"),
    ("z", "ʦ"),
    ("ss", "S"),
    (f"(?<={_VOWEL})s(?={_VOWEL})|s(?=[bdɡlmnrvʤ])", "z"),
    (r"([bdkptɡ])\1", r"\1ː"),
    ("rr", "rɾ"),
    ("(?<=a)r(?=[aàò])", "ɾ"),
    ("n(?=ɡ)", "ŋ"),
    (f"(?<![lnrʦ])i(?={_VOWEL}.|[àèéòóù])|(?<=[lnrʦ])i(?=[aàe].)(?<!li)|(?<=[aà])i$|y(?={_VOWEL})", "j"),
    ("y", "i"),
    (f"(?<=[^{_VOWELS}])i$", "ɪ"),
    ("u", "ʊ"),
)
_STRESSED = str.maketrans(table("à=ˈa è=ˈɛ é=ˈe ì=ˈi ò=ˈɔ ó=ˈo ù=ˈu"))
# People type either accent on the vowels that have only one sound.
_GRAVE = str.maketrans("áíú", "àìù")
_FINAL_ACCENTS = table("a=à e=è i=ì o=ò u=ù")


class ItalianPhonemizer(RulePhonemizer):
    accent = "it"
    accented_letters = "àèéìòóùáíú"
    letter_names = table(
        "a=à b=bì c=cì d=dì e=é f=èffe g=gì h=àcca i=ì j=ilùnga k=càppa l=èlle m=èmme n=ènne o=ò p=pì q=cù r=èrre "
        "s=èsse t=tì u=ù v=vù w=vù x=ìcs y=ìpsilon z=zèta"
    )

    def word(self, letters: str) -> str:
        # An elided article leans on the next word, which has the stress: "dell'acqua".
        elided, _, word = _with_typed_accent(letters).translate(_GRAVE).rpartition("'")
        if letters in _UNSTRESSED:
            return unstressed(_sounds(elided + word))
        sounds = _sounds(elided.replace("'", "") + with_accent(word))
        return sounds.replace("ˈu", "ˈʊ").replace("ˈ", "ˌ") if word in _LIGHTLY_STRESSED else sounds


def _with_typed_accent(letters: str) -> str:
    """An apostrophe after the last vowel stands for its accent, as in "po'" and "citta'"."""
    word = letters.strip("'")
    if letters.endswith("'") and word[-1:] in _FINAL_ACCENTS:
        return word[:-1] + ("é" if word.endswith("che") else _FINAL_ACCENTS[word[-1]])
    return word


def _sounds(accented: str) -> str:
    return rewritten(accented, _LETTERS).translate(_STRESSED)
