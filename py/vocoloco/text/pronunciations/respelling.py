"""Turns a respelling with its stress in capitals, such as shiv-AWN, into IPA, by the keys that newspapers use."""

import re


def _table(entries: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in entries.split())


_CONSONANTS = _table(
    "b=b c=k ch=tʃ ck=k d=d dg=dʒ dh=ð f=f g=ɡ gh=ɡ h=h j=dʒ k=k kh=x l=l m=m n=n ng=ŋ nk=ŋk p=p ph=f q=k qu=kw r=ɹ "
    "s=s sh=ʃ t=t tch=tʃ th=θ v=v w=w wh=w x=ks y=j z=z zh=ʒ"
)
_VOWELS = _table(
    "a=æ aa=ɑː ah=ɑː ahr=ɑːɹ ai=eɪ air=ɛəɹ ar=ɑːɹ arr=æɹ au=ɔː aw=ɔː awr=ɔːɹ ay=eɪ aye=aɪ ayr=ɛəɹ e=ɛ ea=iː ear=ɪəɹ "
    "ee=iː eer=ɪəɹ eh=ɛ ehr=ɛɹ er=ɜːɹ err=ɛɹ ew=juː ewr=jʊəɹ ey=eɪ eye=aɪ i=ɪ ie=aɪ igh=aɪ ih=ɪ ihr=ɪɹ ir=ɜːɹ irr=ɪɹ "
    "o=ɒ oa=oʊ oe=oʊ oh=oʊ ohr=ɔːɹ oi=ɔɪ oo=uː ooh=uː oor=ʊəɹ or=ɔːɹ orr=ɒɹ ou=aʊ our=aʊəɹ ow=aʊ oy=ɔɪ u=ʌ ue=uː uh=ʌ "
    "uhr=ɜːɹ ur=ɜːɹ urr=ʌɹ uu=ʊ uy=aɪ y=aɪ ye=aɪ ə=ə ər=əɹ ahy=aɪ"
)
_UNSTRESSED = _table("er=əɹ ir=əɹ u=ə uh=ə uhr=əɹ ur=əɹ")
# With no consonant after them.
_OPEN = _table("o=oʊ u=uː i=aɪ e=iː")
_OPEN_UNSTRESSED = _table("a=ə e=ə i=i o=oʊ")
# Before one consonant and a silent e, as in "lyte".
_LONG = _table("a=eɪ e=iː i=aɪ o=oʊ u=uː y=aɪ ar=ɛəɹ er=ɪəɹ ir=aɪəɹ ur=ʊəɹ")

_VOWEL = "|".join(sorted(_VOWELS, key=len, reverse=True))
_CONSONANT = re.compile("|".join(sorted(_CONSONANTS, key=len, reverse=True)))
_SYLLABLE = re.compile(rf"([b-df-hj-np-tv-xz]{{0,4}}+y??|s?qu)({_VOWEL})([b-df-hj-np-tv-xz]*+)(e?)")
# Capitals with no hyphen must look like an English syllable, which tells SHAWN and EEV from FBI and URL.
_LONE_SYLLABLE = re.compile(
    r"(?:(?:s?[cgkpt]h?|[bdf]|sh)[lrwy]?|s?qu|s?[mnlw]y?|[dwz]h|[hjrsvyz]|(?=ee|oo|ay|ey|[aeo]h))[aeiouy].*"
)
# Where a part with no stress holds several syllables, as "onee" does.
_BETWEEN_SYLLABLES = re.compile(
    r"(?<=[aeiouyə])(?=(?:[cstz]h|[b-dfgj-np-tvz])(?!e$)[aeiouyə])|(?<=[b-df-hj-np-tv-z])(?=[b-dfgj-np-tvz](?!e$)[aeiouyə])"
)
_PART = re.compile(r"[A-ZƏ]{2,}|[A-Z]?[a-zə]+|[A-Z]")
_WORD = re.compile(r"[A-Za-zəƏ]+(?:[-‐‑·][A-Za-zəƏ]+)*")
# These are not spelled by the key, so a phrase that has one is ordinary English.
_ORDINARY_WORDS = frozenset("the of to is as you".split())


def respelled(said: str, written: str) -> str | None:
    """None unless all of it is a respelling. `written` tells "mac-OS" and "WHO", which are letters, from syllables."""
    words = said.split()
    if not any(_has_stress(word, written) for word in words) or not _ORDINARY_WORDS.isdisjoint(said.lower().split()):
        return None
    sounds = [_word(word, written) if _has_stress(word, written) or word[1:].islower() else None for word in words]
    return " ".join(filter(None, sounds)) if all(sounds) else None


def _has_stress(word: str, written: str) -> bool:
    parts = _PART.findall(word) if _WORD.fullmatch(word) else []
    capitals = [part for part in parts if part.isupper()]
    abbreviations = {*re.findall("[A-Z]+", written), "".join(re.findall("[A-Z]", written))}
    if len(parts) == 1:
        if len(word) < 3 or not _LONE_SYLLABLE.fullmatch(word.lower()):
            return False
        abbreviations |= {written.upper(), "".join(each[0] for each in written.upper().split())}
    return bool(capitals) and all(len(part) > 1 and part not in abbreviations for part in capitals)


def _word(word: str, written: str) -> str | None:
    parts = _PART.findall(word) if _WORD.fullmatch(word) else []
    # For an abbreviation, a longer part is rather a word, as in "US-dollar".
    if len(parts) > 1 and not written.isupper():
        parts = [each for part in parts for each in (_BETWEEN_SYLLABLES.split(part) if part.islower() else [part])]
    stressed = [index for index, part in enumerate(parts) if part.isupper()]
    sounds = ""
    for index, part in enumerate(parts):
        syllable = _syllable(part.lower(), is_stressed=index in stressed)
        if syllable is None:
            return None
        # HAN-nuh has one n.
        if sounds[-1:] == syllable[0] and syllable[0] in _CONSONANTS.values():
            sounds = sounds[:-1]
        sounds += ("ˈ" if index == stressed[-1] else "ˌ") + syllable if index in stressed else syllable
    return sounds or None


def _syllable(letters: str, *, is_stressed: bool) -> str | None:
    found = _SYLLABLE.fullmatch(letters)
    if not found:
        # As in "BUT-n" and "AP-pl".
        syllabic = not is_stressed and re.fullmatch("([bdfgkpstvz]?)(ng|[lmn])", letters)
        return f"{_consonants(syllabic[1])}ə{_consonants(syllabic[2])}" if syllabic else None
    onset, vowel, coda, silent_e = found.groups()
    sound = _VOWELS[vowel] if is_stressed else _UNSTRESSED.get(vowel, _VOWELS[vowel])
    if silent_e:
        coda = re.sub("c$", "s", re.sub("d?g$", "j", coda))
        sound = _LONG.get(vowel, sound) if len(found[3]) + vowel.endswith("r") == 1 else sound
    elif not coda:
        sound = (_OPEN if is_stressed else _OPEN_UNSTRESSED).get(vowel, sound)
    if onset.endswith(("y", "r", "j", "ch", "sh")) or onset[1:] == "l":
        sound = sound.removeprefix("j")
    return _consonants(onset) + sound + _consonants(coda)


def _consonants(letters: str) -> str:
    return "".join(_CONSONANTS[each] for each in _CONSONANT.findall(re.sub(r"(.)\1", r"\1", letters)))
