"""Spoken forms of numbers, in English and by the CLDR's rules, and what is known about each language."""

# ruff: noqa: E501

import json
import re

import pytest
from babel.numbers import format_decimal
from babel.units import format_unit
from hypothesis import given, settings
from hypothesis import strategies as st
from scripts import make_numbers
from unicode_rbnf import RbnfEngine

from vocoloco.text.languages.codes import language_names, training_hours
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.normalise.english.numbers import cardinal
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.text.script import Reading, spoken

ENGLISH = """
In 1987 we paid $4,306.50 for 12 goats | In nineteen eighty-seven we paid four thousand three hundred six dollars and fifty cents for twelve goats
3.14 is 12% & -5, or .5 | three point one four is twelve percent and minus five, or zero point five
£1, €0.01, ¥500, 20 EUR, ₹2.50 | one pound, one cent, five hundred yen, twenty euros, two rupees and fifty paise
$2.5M, £3bn, $2 million | two point five million dollars, three billion pounds, two million dollars
$5-10 or $5–$10 | five to ten dollars or five dollars to ten dollars
at 9:05, 9am, 12:30 P.M. or 17:00 | at nine oh five, nine a.m., twelve thirty p.m. or seventeen hundred
open 9:00-5:30 for 1:02:03 | open nine o'clock to five thirty for one hour two minutes three seconds
May 3, 2021 or 3rd Sept. 1905 | May third, twenty twenty-one or the third of September nineteen oh five
2024-02-29, 12/25/2005, 25/12/99 | February twenty-ninth, twenty twenty-four, December twenty-fifth, two thousand five, December twenty-fifth, ninety-nine
pp. 10-12, 1914–1918, June 3-5 | pages ten to twelve, nineteen fourteen to nineteen eighteen, June third to fifth
1/2, 2¾, 1 1/2 kg, 24/7, 5/3 | one half, two and three quarters, one and a half kilograms, twenty-four seven, five over three
call (555) 010-4477 | call five five five, zero one zero, four four seven seven
+44 20 7946 0018 | plus four four, two zero, seven nine four six, zero zero one eight
the 1990s, '60s and 1800s | the nineteen nineties, sixties and eighteen hundreds
Chapter IV, PART XII, World War II | Chapter four, PART twelve, World War two
King Henry VIII, Elizabeth I, and the part I told Henry I liked | King Henry the eighth, Elizabeth the first, and the part I told Henry I liked
-5°C, 1 °F, 90° | minus five degrees Celsius, one degree Fahrenheit, ninety degrees
60 mph, 1 km/h, 512MB, 1.5 GB | sixty miles per hour, one kilometer per hour, five hundred twelve megabytes, one point five gigabytes
a 5 km run, 6'2", 3x4, 16:9 | a five kilometer run, six foot two, three times four, sixteen to nine
agent 007, v1.2.10, A4, COVID-19, #1 | agent zero zero seven, v one point two point ten, A four, COVID-nineteen, number one
1234 goats in 1066, 21st, ١٢ | one thousand two hundred thirty-four goats in ten sixty-six, twenty-first, twelve
$9/month for 100s, 6 ft. by 5 in. at x.com | nine dollars per month for hundreds, six feet by five inches at x dot com
XIV | fourteen
There were 1500 guests and 1999 chairs | There were one thousand five hundred guests and one thousand nine hundred ninety-nine chairs
He sold 1850 wooden chairs | He sold one thousand eight hundred fifty wooden chairs
In 1999 prices rose, and the 1999 elections came | In nineteen ninety-nine prices rose, and the nineteen ninety-nine elections came
so 1984 remains a warning | so nineteen eighty-four remains a warning
The barn held 10⁶ grains, or 2ⁿ | The barn held ten to the sixth grains, or two to the power of n
10⁻³ of x², mc², 5 m², ¹⁴C | ten to the power of minus three of x squared, mc squared, five square meters, fourteen C
5 ㎡ or 3 ㎞, per ㎡, № 5, H₂O | five square meters or three kilometers, per square meter, number five, H two O
Old St. Paul's, Neville St. Clair, Bury St. Edmunds | Old Saint Paul's, Neville Saint Clair, Bury Saint Edmunds
Main St. is by Baker St. Station and 42nd St. in St. Louis | Main Street is by Baker Street Station and forty-second Street in Saint Louis
Visit St. Ignatius with MR. FOX | Visit Saint Ignatius with Mister FOX
in D.C. 20 men, P.P. 38, c. 1850, p. 5 | in D.C. twenty men, P.P. thirty-eight, circa eighteen fifty, page five
at No. 10 and was no. 1 in the charts | at number ten and was number one in the charts
£3 10s. and 2½d. each | three pounds ten shillings and two and a half pence each
£3,733 17s. 5d. in all | three thousand seven hundred thirty-three pounds seventeen shillings and five pence in all
7s. 6d., 1d. more, ½d. less, 3l. 5s. due | seven shillings and six pence, one penny more, a halfpenny less, three pounds five shillings due
Sold to a man who kept the inn across the river, at 12s. | Sold to a man who kept the inn across the river, at twelve shillings
swans, tigers, etc.—all on wheels | swans, tigers, et cetera—all on wheels
Only 1750 remained, and 1215 of them fled in 1750 | Only one thousand seven hundred fifty remained, and one thousand two hundred fifteen of them fled in seventeen fifty
We open at 9am. | We open at nine a.m
10_s._ 6_d._ a week | ten shillings and six pence a week
it took 10s in his 20s on May 3d | it took ten seconds in his twenties on May third
ch. xxiv, Romans xii. 19, &c., and George IV., of 5 ft. 7 in. only | chapter twenty-four, Romans twelve, nineteen, et cetera, and George the fourth, of five feet seven inches only
in this chapter I read Vol. II., and CHAPTER L | in this chapter I read volume two, and CHAPTER fifty
LETTER I, the letter I wrote in vi | LETTER one, the letter I wrote in vi
Dr. Li vs. Mrs Fox of St. Paul, e.g. on 5 Elm St. in town, etc. | Doctor Li versus Missus Fox of Saint Paul, for example on five Elm Street in town, et cetera
"""
OTHERS = """
de | 1987 kostete 1 kg 4.306,50 € | neunzehnhundertsiebenundachtzig kostete ein Kilogramm viertausenddreihundertsechs Euro fünfzig
de | Am 3. Mai um 8:30 Uhr war der 2. Lauf bei -3,5 °C | Am dritten Mai um acht Uhr dreißig war der zweite Lauf bei minus drei Komma fünf Grad Celsius
de | vom 03.05.2021 | vom dritten fünften zweitausendeinundzwanzig
de | 100 000 Leute, $2 Millionen | einhunderttausend Leute, zwei Millionen US-Dollar
ru | в 2005 году | в две тысячи пятом году
ja | 8:30は-5度 | 八時三十分はマイナス五度
fr | Le 1er, 12\u202f000 m et 2,5 % à 21h05 | Le premier, douze mille mètres et deux virgule cinq pour cent à vingt-et-une heures cinq
es | La 3.ª vez, 21 km y 1.500 € | La tercera vez, veintiún kilómetros y mil quinientos euros
ru | 1 км, 2 км, 5 %, 22 000 | один километр, два километра, пять процентов, двадцать две тысячи
ru | 3 мая 1987 года | третьего мая одна тысяча девятьсот восемьдесят седьмого года
tr | %50 ve 2. kat | yüzde elli ve ikinci kat
zh | 2005年有2个人和101只羊，涨了3.5％ | 二零零五年有两个人和一百零一只羊，涨了百分之三点五
ja | １９８７年に¥1,500で3kg買った | 千九百八十七年に千五百円で三キログラム買った
ko | 3개에 1,500원 | 세개에 천오백원
hi | १,२३,००० लोग | एक लाख तेईस हज़ार लोग
arb | ٣٫٥ | ثلاثة فاصل خمسة
th | มี๒๑คน | มียี่สิบเอ็ดคน
sr | Ima 2 psa | Ima dva psa
fr | Chapitre XIV, Louis XIV, François Ier, le XIXe siècle | Chapitre quatorze, Louis quatorze, François premier, le dix-neuvième siècle
fr | 2 1/2 jours, 1½ heure, 3/4 du lait, 2 1/2 kg | deux jours et demi, une heure et demie, trois quarts du lait, deux virgule cinq kilogrammes
fr | 1 femme, 1 homme, 21 pages, le 1 mai | une femme, un homme, vingt-et-une pages, le premier mai
de | Kapitel IV, als Ludwig XIV. kam | Kapitel vier, als Ludwig der Vierzehnte kam
de | 1 Frau, 1 Mann mit 1 Kind für 1 Tag, Seite 1 Zeile 3 | eine Frau, ein Mann mit einem Kind für einen Tag, Seite eins Zeile drei
de | 2 1/2 Tage, 1/2 Stunde, ¾ Liter | zweieinhalb Tage, eine halbe Stunde, drei Viertel Liter
es | Capítulo IV, Carlos V, siglo XIX | Capítulo cuatro, Carlos quinto, siglo diecinueve
es | 1 casa, 1 día, 21 años, 1.200 personas, 2 1/2 horas, 1 de ellos | una casa, un día, veintiún años, mil doscientas personas, dos horas y media, uno de ellos
it | 1 donna, 1 ora, 1 studente, 2½ giorni, il 1° maggio del XIX secolo | una donna, un'ora, uno studente, due giorni e mezzo, il primo maggio del diciannovesimo secolo
pt | 2 casas e 1 livro | duas casas e um livro
ru | 2 1/2 | два запятая пять
zu | 22000 | 22000
"""
WITH_RULES = [code for code in language_names() if reads_numbers(code)]


def rows(table):
    return [row.split(" | ") for row in table.strip().splitlines()]


def say(text, language):
    return spoken(text, Reading(len, language))


@pytest.mark.parametrize(("text", "expected"), rows(ENGLISH))
def test_english(text, expected):
    assert say(text, "en") == f"{expected}."


@pytest.mark.parametrize(("language", "text", "expected"), rows(OTHERS))
def test_other_languages(language, text, expected):
    assert say(text, language)[:-1] == expected


@given(st.integers(0, 10**15 - 1))
def test_english_numbers_in_threes_agree_with_the_rules(number):
    assert cardinal(f"{number:,}") == RbnfEngine.for_language("en").format_number(number).text


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"0123456789" * 2, *".,:$£%-/ 'x½", "th", "kg", "May ", "pm", "000"])).map("".join),
    st.sampled_from(["en", "en", "fr", "zh", "ru"]),
)
def test_no_digit_is_left_unspoken(text, language):
    assert not re.search(r"\d", say(text, language))


@pytest.mark.parametrize("language", WITH_RULES)
def test_each_language_reads_its_own_notation_and_tells_numbers_apart(language):
    locale = {"arb": "ar", "npi": "ne"}.get(language, language)
    numbers = [*range(22), 100, 101, 200, 1000, 2000, 20_000, 100_000, 200_000, 2_300_001, 10**14, -7, 3.25]
    said = [say(format_decimal(number, locale=locale), language) for number in numbers]
    assert len(set(said)) == len(numbers)
    assert not any(re.search(r"\d|None", words) for words in said)
    assert say("2300001", language) == said[numbers.index(2_300_001)]


@pytest.mark.parametrize("language", ["cs", "fr", "pl", "ro", "ru", "sl", "uk"])
def test_units_take_the_plural_form_that_babel_gives(language):
    for number in (1, 2, 3, 5, 12, 21, 22, 101, 1.5):
        digits = format_decimal(number, locale=language)
        unit = format_unit(number, "kilometer", locale=language).removeprefix(digits)
        assert say(f"{digits} km", language).endswith(f" {' '.join(unit.split())}.")


def test_the_table_of_words_is_what_its_script_writes():
    table = json.loads(make_numbers.TARGET.read_text(encoding="utf-8"))
    assert list(table) == make_numbers.LANGUAGES
    assert table["de"] == make_numbers.describe("de")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("In 1987 we paid $4,306.50 for 12 goats.", "en"),
        ("Das sind 3 Ziegen und ein Hund.", "de"),
        ("Il y a 3 chèvres dans le pré.", "fr"),
        ("Hay 3 cabras y un perro en el campo.", "es"),
        ("We hebben 3 geiten en het is koud.", "nl"),
        ("駅まで3分です。", "ja"),
        ("我们有3只羊。", "zh"),
        ("염소 3마리", "ko"),
        ("มีแพะ 3 ตัว", "th"),
        ("She wrote the word 東京 on it.", "en"),
        ("Jeg har 3 geder, og det er for meget at have.", None),
        ("Hi ha 3 cabres amb els gossos del poble.", None),
        ("東京 3", None),
        ("12 goats", None),
        ("42", None),
    ],
)
def test_a_language_is_guessed_only_when_it_is_clear(text, language):
    assert guess_language(text) == language


def test_training_hours_match_the_published_totals():
    hours = [training_hours(code) for code in language_names()]
    assert sum(each < 20 for each in hours) == 528
    assert round(sum(hours), -3) == 581_000
    assert (training_hours("ar"), training_hours("la")) == (1483.53, None)


def test_unspaced_scripts():
    assert all(map(is_unspaced, "語のカก່ຂមမཀ"))
    assert not any(map(is_unspaced, "a한कم 1"))
