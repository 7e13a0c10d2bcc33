import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.encoding import ENCODINGS, Decoded, decode
from vocoloco.types.errors import InputError

FRENCH = "Où est Zoë?"
RUSSIAN = "Вчера вечером мы долго гуляли по старому городу, а потом пили чай на кухне и говорили о книгах."
JAPANESE = "昨日の夜、私たちは古い町をゆっくり歩いて、それから台所でお茶を飲みながら本の話をしました。"
LEGACY = [
    ("fr", "cp1252", FRENCH),
    ("en", "cp1252", "“It’s £5,” she said — at the café…"),
    ("de", "cp1252", "Grüße aus Köln"),
    ("es", "cp1252", "¿Dónde está el niño?"),
    ("pt", "cp1252", "Não há informação."),
    ("pl", "cp1250", "Zażółć gęślą jaźń"),
    ("cs", "cp1250", "Příliš žluťoučký kůň"),
    ("tr", "cp1254", "Yarın sabah göle gideceğiz, çünkü güneş açtı."),
    ("lt", "cp1257", "Rytoj ryte važiuosime prie ežero, nes ten šviečia saulė ir žąsų būrys."),
    ("ru", "cp1251", RUSSIAN),
    ("ru", "koi8-r", RUSSIAN),
    ("el", "cp1253", "Χθες το βράδυ περπατήσαμε στην παλιά πόλη και μετά ήπιαμε τσάι στην κουζίνα."),
    ("ar", "cp1256", "ذهبنا مساء أمس إلى المدينة القديمة ثم شربنا الشاي في المطبخ وتحدثنا عن الكتب."),
    ("ja", "cp932", JAPANESE),
    ("ja", "euc_jp", JAPANESE),
    ("zh", "gbk", "昨天晚上我们在老城里走了很久，然后在厨房里喝茶，说了一些有关书的事。"),
    ("zh", "big5", "昨天晚上我們在老城裡走了很久，然後在廚房裡喝茶，說了一些有關書的事。"),
    ("ko", "euc_kr", "어제 저녁에 우리는 오래된 도시를 걸었고 부엌에서 차를 마시며 책 이야기를 했다."),
]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [FRENCH, RUSSIAN, f"1\n00:00:01,000 --> 00:00:02,500\n{JAPANESE}\n"])
def test_unicode_is_known_with_or_without_a_mark(text, encoding, mark):
    decoded = decode((mark + text).encode(encoding), "a.txt")
    assert (decoded.text, decoded.is_guess) == (text, False)


def test_ascii_is_no_guess():
    assert not decode(b"Good morning.", "a.txt").is_guess


@pytest.mark.parametrize(("language", "encoding", "text"), LEGACY, ids=[f"{row[0]}-{row[1]}" for row in LEGACY])
def test_a_legacy_encoding_is_guessed_and_said_to_be_a_guess(language, encoding, text):
    decoded = decode(text.encode(encoding), "a.txt")
    assert (decoded.text, decoded.is_guess) == (text, True)


def test_the_first_accent_may_come_late():
    text = "It rained all day.\n" * 20_000 + "“It’s £5,” she said at the café."
    assert decode(text.encode("cp1252"), "a.txt") == Decoded(text, "cp1252", True)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1250", "Čaj"), ("mac-roman", FRENCH), ("iso8859-2", "Zażółć gęślą jaźń"), ("utf-16-le", JAPANESE)],
)
def test_an_override_settles_what_a_guess_cannot(encoding, text):
    assert decode(text.encode(encoding), "a.txt", encoding=encoding) == Decoded(text, encoding, False)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_override_on_offer_is_obeyed(encoding):
    text = "aéж語ก".encode(encoding, "ignore").decode(encoding)
    assert decode(text.encode(encoding), "a.txt", encoding=encoding) == Decoded(text, encoding, False)


def test_a_mark_outranks_an_override():
    assert decode(FRENCH.encode("utf-32"), "a.txt", encoding="cp1251").text == FRENCH


def test_line_ends_seams_and_padding_are_made_uniform():
    assert decode("a\r\nb\rc\r\r\n\ufeffe\u0301\n\x1a".encode(), "a.txt").text == "a\nb\nc\né\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("place", range(13, 20))
def test_a_stray_zero_does_not_make_it_utf16(encoding, place):
    text = "L’été dernier, nous sommes allés à la fenêtre où ça brûlait.\n" * 4
    assert decode(f"{text[:place]}\0{text[place:]}".encode(encoding), "a.txt").text == text


def test_a_terminals_colours_are_dropped():
    text = "All of the files were copied.\n" * 10
    assert decode(b"\x1b[1;32mDone\x1b[0m. " + text.encode(), "a.txt").text == f"Done. {text}"


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"one\ncaf\xe9", "utf-8", "Line 2 of a.txt is not valid"),
        (FRENCH.encode("utf-16")[:-1], None, "Line 1 of a.txt is not valid"),
        (RUSSIAN.encode() + b" caf\xe9", None, "Line 1 of a.txt is not valid"),
        (b"abc", "klingon", "Unknown encoding"),
        (b"abc", "zlib", "Unknown encoding"),
        (bytes(range(256)) * 4, None, "a.txt is not a text file"),
        (b"\x7fELF\x02\x01\x01" + bytes(50) + b"x", None, "a.txt is not a text file"),
        (b"\x89PNG\r\n\x1a\n", None, "a.txt is a picture"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "cp1252", "a.txt is a recording"),
        (b"\x1f\x8b\x08" + bytes(20), None, "a.txt is an archive"),
        (b"Emma".ljust(60, b"\0") + b"BOOKMOBI", None, "a.txt is a Kindle book"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_is_refused(content, encoding, message):
    with pytest.raises(InputError, match=message):
        decode(content, "a.txt", encoding=encoding)


@given(st.binary(max_size=30))
def test_any_bytes_give_clean_text_or_a_refusal(content):
    try:
        text = decode(content, "a.txt").text
    except InputError:
        return
    assert not set(text) & set("\r\0\ufeff")
    assert text.encode().decode() == text
