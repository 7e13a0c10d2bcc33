"""Writes the package's readings.tsv from misaki's gold lexicons and corrections.tsv.

corrections.tsv is model-written. It replaces all that the lexicons say of a word, where they lack a reading or tie it
to the wrong part of speech.
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vocoloco.text.phonemes.homographs.readings import (
    PARTS,
    READINGS_FILE,
    EnglishAccent,
    Reading,
    load_readings,
    other_parts,
    with_s,
)

Entry = str | dict[str, str | None]
Lexicon = dict[str, Entry]
Table = dict[str, list[Reading]]

CORRECTIONS = Path(__file__).with_name("corrections.tsv")
VERBAL = ("verb", "past")
NOMINAL = other_parts(VERBAL)
# The lexicons give these a reading as a noun, but their other reading is no verb.
NOT_VERBS = ("downhill", "overhead", "overweight", "uptown")
# Their verbs have no regular forms of this spelling.
UNINFLECTED = re.compile(r"dove|wound|.*[^su]s|.*[^e]ed|.*ing")
IRREGULAR_PAST = re.compile(
    r".*(bid|cast|cut|do|go|hang|hit|lay|lead|let|make|read|ride|run|set|shoot|sit|spend|stick|take|tear|think|throw"
    r"|wind|write)"
)


def sound(entry: Entry, *tags: str) -> str:
    if isinstance(entry, str):
        return entry
    return next(phonemes for tag in (*tags, "DEFAULT") if (phonemes := entry.get(tag)))


def gold_readings(word: str, american: Entry, british: Entry) -> list[Reading]:
    def reading(name: str, parts: tuple[str, ...], *tags: str) -> Reading:
        return Reading(name, parts, sound(american, *tags), sound(british, *tags))

    tags = {tag for entry in (american, british) if isinstance(entry, dict) for tag in entry}
    if word not in NOT_VERBS and (tags & {"NOUN", "VERB"} or word.endswith(("ate", "use"))):
        return [reading("verb", VERBAL, "VERB"), reading("noun", NOMINAL, "NOUN", "ADJ")]
    marked = tuple(part for part in ("noun", "adj", "adv") if part.upper() in tags)
    if not marked:
        return []
    return [reading(marked[0], marked, marked[0].upper()), reading("other", other_parts(marked))]


def with_ending(phonemes: str, ending: str, accent: EnglishAccent) -> str:
    """Adds "ed" or "ing"."""
    if ending == "ed" and phonemes[-1] not in "td":
        return phonemes + ("t" if phonemes[-1] in "pkfθʃsʧ" else "d")
    if accent == "en-gb":
        linking_r = "ɹ" * phonemes.endswith(("ə", "ɜː", "ɛː"))
        return phonemes + linking_r + ("ɪd" if ending == "ed" else "ɪŋ")
    return re.sub("(?<=[AIOWYiuæɑɔəɛɪʊʌɹ])t$", "ɾ", phonemes) + ("ᵻd" if ending == "ed" else "ɪŋ")


def spelled_with(word: str, ending: str, verb: Reading) -> str:
    if re.search("[^aeiou]y$", word) and ending != "ing":
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "sh", "ch", "o")) else "s")
    ends_stressed = re.search("[ˈˌ].[^AIOWYiuæɑɔəɛɪʊʌᵊ]+$", verb.american)
    doubles = ends_stressed and re.search("[^aeiou][aeiou][bdglmnprt]$", word)
    return word + word[-1] + ending if doubles else word.removesuffix("e") + ending


def inflections(
    word: str, readings: list[Reading], american: Lexicon, british: Lexicon
) -> Iterator[tuple[str, list[Reading]]]:
    """A lexicon that builds these from the stem's usual reading would say "housed" with an s."""
    verb = next(reading for reading in readings if "verb" in reading.parts)
    noun = next(reading for reading in readings if "noun" in reading.parts)
    if verb is noun or verb.name not in ("verb", "rip") or UNINFLECTED.fullmatch(word):
        return
    plurals = [
        Reading(name, parts, with_s(reading.american, "en-us"), with_s(reading.british, "en-gb"))
        for name, parts, reading in (("verb", VERBAL, verb), ("noun", NOMINAL, noun))
    ]
    plural = spelled_with(word, "s", verb)
    # The lexicons seldom list the plural of a word that is an adjective when it is no verb.
    is_adjective = isinstance(entry := american.get(word), dict) and "ADJ" in entry and "NOUN" not in entry
    yield plural, plurals[:1] if is_adjective else plurals
    for ending in ("ing",) if IRREGULAR_PAST.fullmatch(word) else ("ed", "ing"):
        form = spelled_with(word, ending, verb)
        in_american = american.get(form, with_ending(verb.american, ending, "en-us"))
        in_british = british.get(form, with_ending(verb.british, ending, "en-gb"))
        yield form, [Reading("only", PARTS, sound(in_american), sound(in_british))]


def merged(readings: list[Reading]) -> list[Reading]:
    """Makes one reading of several that sound the same."""
    if len({(reading.american, reading.british) for reading in readings}) == 1:
        return [replace(readings[0], parts=PARTS)]
    return readings


def make_table(american: Lexicon, british: Lexicon) -> Table:
    table: Table = {}
    for word in american.keys() & british.keys():
        # Entries in capitals choose between a word and an initialism, which is no matter of context.
        if word.islower() and (isinstance(american[word], dict) or isinstance(british[word], dict)):
            table[word] = gold_readings(word, american[word], british[word])
    table = {word: merged(readings) for word, readings in (table | load_readings(CORRECTIONS)).items() if readings}
    forms = {
        form: merged(readings)
        for word, stem in sorted(table.items())
        for form, readings in inflections(word, stem, american, british)
    }
    return forms | table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicons", type=Path, help="the folder with misaki 0.9.4's us_gold.json and gb_gold.json")
    folder = parser.parse_args().lexicons
    american, british = (json.loads((folder / f"{name}_gold.json").read_bytes()) for name in ("us", "gb"))
    lines = ["word\tname\tparts\ten-us\ten-gb"]
    for word, readings in sorted(make_table(american, british).items()):
        shorthands = {PARTS: "all"}
        for reading in readings:
            parts = shorthands.get(reading.parts, ",".join(reading.parts))
            shorthands = {PARTS: "all", other_parts(reading.parts): "rest"}
            lines.append("\t".join((word, reading.name, parts, reading.american, reading.british)))
    READINGS_FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
