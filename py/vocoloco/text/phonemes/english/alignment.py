"""Which ARPAbet phones a word's letters could spell, in order. It keeps a guess from dropping or inventing sounds."""

import re

# A look-ahead alone is a sound with no letter of its own, such as the y of "cute" or the k of "box".
_LETTERS = {
    **dict.fromkeys("AA AE AO AW AY EH EY IH IY OW OY UH UW".split(), "[aeiouy]"),
    **{phone: phone.lower() for phone in "B D L M N P R TH".split()},
    "AH": "[aeiouy]|(?<=[^aeiouy])(?=[lmn](?![aiouy]))|(?<=^m)(?=c)",
    "CH": "t?s?c?c[hz]?|t(?![aeory])",
    "DH": "th",
    "ER": "[aeiouy]?r",
    "F": "[fv]|[gp]h",
    "G": "g|(?=x)|(?<=c)",
    "HH": "[hj]",
    "JH": "[gj]|d(?![aeory])",
    "K": "[ckq]|(?=x)",
    "NG": "n(?=[cgkqx])",
    "S": "[csz](?!h)|x",
    "SH": "s?c(?:[hz]|(?=[ei]))|s(?:[hz]|(?=[iu]))|t(?=i)|x",
    "T": "t|d$|z(?=z)|(?=z)",
    "V": "[vw]|f$|ph",
    "W": "[ouw]",
    "Y": "[ijy]|(?=u|e[uw])",
    "Z": "[sz](?!h)|x",
    "ZH": "[gjsz]",
}
_SPELLINGS = {phone: re.compile(letters) for phone, letters in _LETTERS.items()}
_SILENT = re.compile(
    r"[eh]|(?<=[aeiouy])[aeiouyw]|[aiou](?=[aeiouy])|(?<=[gq])u|(?<=(?P<doubled>.))(?P=doubled)|(?<=[aeiou])g(?=h)"
    r"|(?<=[sx])c|c(?=[kq])|(?<=c)k|d(?=[gjt])|(?<=n)g|g(?=n)|^[kp](?=[nst])|w(?=[hr])|(?<=m)[bn]$|(?<=[ao])l(?=[fkm])"
    r"|(?<=s)t(?=le|en)"
)


def skipping(word: str, place: int) -> range:
    """The places at which the next sound may start, since some letters are silent."""
    stop = place
    while _SILENT.match(word, stop):
        stop += 1
    return range(place, stop + 1)


def after(word: str, places: frozenset[int], phone: str) -> frozenset[int]:
    """Where the sound after `phone` may start. Empty if no letter at one of `places` can spell `phone`."""
    matches = (_SPELLINGS[phone.rstrip("012")].match(word, place) for place in places)
    return frozenset(place for match in matches if match for place in skipping(word, match.end()))
