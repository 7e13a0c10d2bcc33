"""English prefixes and suffixes: how each is spelled on a stem, and how it sounds there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vocoloco.text.phonemes.alphabet import demoted, starts_with_vowel, table, unstressed


@dataclass(frozen=True)
class Affix:
    letters: str
    american: str
    british: str

    def sound(self, *, is_british: bool) -> str:
        return self.british if is_british else self.american

    @property
    def shortest_stem(self) -> int:
        """Many words end in these letters by chance."""
        return 4 if self.letters in ("y", "er", "ry", "ery", "st", "age", "ess", "al", "ee", "ese") else 3


def _affixes(entries: str) -> tuple[Affix, ...]:
    """A bar divides the American sound from the British, where they differ."""
    sounds = {letters: sound.split("|") for letters, sound in table(entries).items()}
    return tuple(Affix(letters, both[0], both[-1]) for letters, both in sounds.items())


INFLECTIONS = _affixes("s=z ed=d ing=ɪŋ")
S, ED, ING = INFLECTIONS
CLITICS = _affixes("'s=z 'd=d 'll=l 've=v 're=əɹ|ə n't=ᵊnt 'st=st 'em=əm 'm=m 'n=ən 't=t")
SUFFIXES = _affixes(
    "ly=li ness=nəs less=ləs ful=fᵊl ment=mənt|mᵊnt er=əɹ|ə est=ɪst eth=əθ|ɪθ able=əbᵊl ably=əbli ish=ɪʃ "
    "ism=ˌɪzəm|ɪzᵊm ist=ɪst ize=ˌIz|Iz ship=ʃˌɪp|ʃɪp hood=hˌʊd|hʊd like=lˌIk|lIk wise=wˌIz|wIz ward=wəɹd|wəd dom=dəm "
    "some=səm most=mˌOst|mQst fold=fˌOld|fQld man=mən men=mən ous=əs ess=əs|ɪs ery=əɹi ry=ɹi age=ɪʤ y=i "
    "st=st al=ᵊl ling=lɪŋ shire=ʃəɹ|ʃə esque=ˈɛsk eer=ˈɪɹ|ˈɪə ee=ˈi|ˈiː ese=ˈiz|ˈiːz"
)
# In the names of places, whose spelling would mislead the guesser.
PLACE_ENDINGS = _affixes("shire=ʃəɹ|ʃə combe=kəm cester=stəɹ|stə mouth=məθ borough=bˌɜɹO|bəɹə castle=kˌæsᵊl|kɑːsᵊl")
PREFIXES = _affixes(
    "under=ˌʌndəɹ|ˌʌndə over=ˌOvəɹ|ˌQvə inter=ˌɪntəɹ|ˌɪntə super=sˌupəɹ|sˌuːpə hyper=hˌIpəɹ|hˌIpə "
    "counter=kˌWntəɹ|kˌWntə cyber=sˌIbəɹ|sˌIbə micro=mˌIkɹO|mˌIkɹQ multi=mˌʌlti ultra=ˌʌltɹə anti=ˌænti|ˌanti "
    "semi=sˌɛmi mini=mˌɪni mega=mˌɛɡə meta=mˌɛɾə|mˌɛtə nano=nˌænO|nˌanQ auto=ˌɔɾO|ˌɔːtQ bio=bˌIO|bˌIQ eco=ˌikO|ˌiːkQ "
    "neo=nˌiO|nˌiːQ fore=fɔɹ|fɔː post=pˌOst|pˌQst non=nˌɑn|nˌɒn mis=mˌɪs|mɪs dis=dɪs out=ˌWt sub=sˌʌb pre=pɹˌi|pɹˌiː "
    "kilo=kˈɪlə giga=ɡˈɪɡə tera=tˈɛɹə kibi=kˈɪbi mebi=mˈɛbi gibi=ɡˈɪbi "
    "un=ˌʌn|ʌn re=ɹi|ɹˌiː de=di|diː co=kO|kQ be=bə|bɪ en=ɪn em=ɪm in=ɪn im=ɪm e=ˈi|ˈiː a=ə"
)

_DOUBLED = re.compile(r"([b-df-hj-np-tvz])\1$|ck$")
# Such a stem would have doubled its last letter: "hoping" is not from "hop".
_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiouy])*[aeiou][^aeiouwxy]")

_NEEDS_NO_E = re.compile("(?:ng|mb|[cs]h|[wx]|[aeo][aeiou][^aeiouscvzg]|[aeo]y)$")


def stems(word: str, suffix: Affix) -> Iterator[str]:
    """The spellings from which the suffix could have made `word`, the likeliest first."""
    if not word.endswith(suffix.letters):
        return
    rest = word.removesuffix(suffix.letters)
    if suffix is S:
        yield from _singulars(rest)
    elif suffix.letters[0] in "aeiy":
        yield from _stems_before_vowel(rest, suffix)
    else:
        if rest.endswith("i"):
            yield rest[:-1] + "y"
        yield rest
        if suffix.letters == "ly":
            # "Nobly", "fully" and "basically".
            yield from (rest + "le", rest + "l", rest.removesuffix("al"))


def _singulars(rest: str) -> Iterator[str]:
    if rest.endswith("ie") and len(rest) > 3:
        yield rest[:-2] + "y"
    if rest.endswith(("sse", "she", "xe")):
        yield rest[:-1]
    if not rest.endswith("s"):
        yield rest
    if re.search("(?:[sxzo]|[cs]h)e$", rest):
        yield rest[:-1]


def _stems_before_vowel(rest: str, suffix: Affix) -> Iterator[str]:
    if rest.endswith("i") and suffix.letters[0] != "i" and len(rest) > 2:
        yield rest[:-1] + "y"
    if suffix.letters == "y" and rest.endswith(tuple("aeou")):
        # The y of "curtsey" and "Ojibway" is no syllable of its own.
        yield from (rest,) if re.search("[^aeiou]ue$|[aeiouy][^aeiouy]e$", rest) else ()
    elif _DOUBLED.search(rest):
        # English words end in ll, ss, ff, zz and ck, but seldom in other pairs.
        yield from (rest, rest[:-1]) if rest[-1] in "lsfzk" or len(rest) < 4 else (rest[:-1], rest)
        yield rest + "e"
    elif _NEEDS_NO_E.search(rest) or (rest.endswith("e") and suffix.letters[0] != "e"):
        yield from (rest, rest + "e")
    else:
        yield rest + "e"
        if not _SHORT_SYLLABLE.fullmatch(rest) and not rest.endswith("e"):
            yield rest
    if suffix is ING and rest.endswith("y"):
        yield rest[:-1] + "ie"


def could_drop(word: str, stem: str, phonemes: str) -> bool:
    """A stem loses a last e only if that is silent: "bailing" is not from the Spanish "baile"."""
    is_sounded = re.search("[^aeiouyr]e$", stem) and starts_with_vowel(phonemes.rstrip("ː")[-1:])
    return not is_sounded or word.endswith(f"{stem}s") or (word.startswith(stem) and stem[-2:] != word[-3:-1])


def with_suffix(stem: str, phonemes: str, suffix: Affix, *, is_british: bool) -> str:
    """`stem` is the spelling of `phonemes`."""
    ending = _ending(phonemes, suffix.sound(is_british=is_british), "ɪ" if is_british else "ᵻ")
    if "ˈ" in ending:
        phonemes = demoted(phonemes)
    if ending == "ᵊnt" and starts_with_vowel(phonemes.rstrip("ːɹ")[-1:]):
        ending = "nt"
    if ending == "li":
        phonemes = re.sub("[əᵊ]l$", "" if re.search("[^aeiou]le$", stem) else "ə", phonemes).removesuffix("l")
    if suffix.letters in ("ly", "ful") and re.search("[^aeiou]y$", stem) and phonemes[-2:-1] not in "ˈˌ":
        phonemes = re.sub("i$", "ɪ" if is_british else "ə", phonemes)
    if not starts_with_vowel(ending):
        return phonemes + ending
    if re.search("[^aeiou]le$", stem):
        phonemes = re.sub("[əᵊ]l$", "l", phonemes)
    if not is_british and ending[0] not in "ˈˌ":
        phonemes = re.sub("(?<=[AIOWYiuæɑəɛɪɹʊʌ])t$", "ɾ", phonemes)
    return joined(stem, phonemes, ending)


def _ending(phonemes: str, sound: str, weak_vowel: str) -> str:
    last = phonemes[-1]
    if sound == "z":
        return weak_vowel + "z" if last in "szʃʒʧʤ" else "s" if last in "ptkfθ" else "z"
    if sound == "d":
        return weak_vowel + "d" if last in "td" else "t" if last in "pkfθʃsʧ" else "d"
    if sound in ("l", "v", "m") and not starts_with_vowel(phonemes.rstrip("ːɹ")[-1:]):
        return "ə" + sound
    return sound


def with_prefix(prefix: Affix, phonemes: str, *, is_british: bool) -> str:
    sound = prefix.sound(is_british=is_british)
    if "ˈ" in sound:
        return sound + demoted(phonemes)
    is_beside_stress = re.match("[^ˈˌAIOQWYaiuæɑɒɔəɛɜɪʊʌᵻ]*ˌ", phonemes)
    return joined(prefix.letters, unstressed(sound) if is_beside_stress else sound, phonemes)


def joined(spelling: str, phonemes: str, following: str) -> str:
    """A British r that is silent at the end of `spelling` is heard before a vowel."""
    has_silent_r = phonemes[-1:] in ("ə", "ː") and spelling.lower().endswith(("r", "re"))
    return phonemes + "ɹ" * (has_silent_r and starts_with_vowel(following)) + following
