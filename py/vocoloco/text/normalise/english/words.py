"""What English symbols and abbreviations stand for."""


def table(entries: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in entries.split(","))


def _nouns(entries: str) -> dict[str, tuple[str, str]]:
    """Singular and plural. A star stands where the plural takes an s, and a bar divides two whole forms."""
    forms = {key: noun.split("|") for key, noun in table(entries).items()}
    return {key: (form[0].replace("*", ""), form[-1].replace("*", "s")) for key, form in forms.items()}


MONTHS = "January February March April May June July August September October November December".split()
SYMBOLS = table(
    "& and, % percent, + plus, = equals, @ at, ° degrees, × times, ÷ divided by, ± plus or minus, § section"
)
SYMBOLS |= table("≈ about, ≤ at most, ≥ at least, ² squared, ³ cubed, € euros, £ pounds, $ dollars")
SYMBOLS |= table("≠ is not equal to, ∞ infinity, √ the square root of, − minus, ‰ per thousand, ¢ cents, ¥ yen")
SYMBOLS |= table("♭ flat, ♯ sharp, ♮ natural, ℃ degrees Celsius, ℉ degrees Fahrenheit")
# Before a name. The first few are never anything else, and need no full stop.
PLAIN_TITLES = table("Mr Mister, Mrs Missus, Ms Miz, Dr Doctor, Prof Professor, Mt Mount, Sgt Sergeant, Capt Captain")
PLAIN_TITLES |= table("Mme Madame, Mlle Mademoiselle")
TITLES = PLAIN_TITLES | table(
    "St Saint, Ft Fort, Gen General, Lt Lieutenant, Col Colonel, Maj Major, Cpl Corporal, Adm Admiral, Cmdr Commander,"
    "Rev Reverend, Hon Honorable, Gov Governor, Sen Senator, Rep Representative, Pres President, Fr Father,"
    "Lieut Lieutenant, MR Mister, MRS Missus, DR Doctor, ST Saint, REV Reverend, CAPT Captain"
)
LEADING = table(
    "e.g for example, E.g For example, i.e that is, I.e That is, vs versus, cf compare, approx approximately,viz namely"
)
# These can end a sentence.
TRAILING = table(
    "etc et cetera, Jr Junior, Sr Senior, Inc Incorporated, Ltd Limited, Corp Corporation, Bros Brothers, St Street,"
    "Ave Avenue, Rd Road, Blvd Boulevard, Dept Department, dept department, misc miscellaneous,"
    "Esq Esquire"
)
BEFORE_NUMBERS = table(
    "no number, nos numbers, fig figure, p page, pp pages, vol volume, ch chapter, sec section, ext extension,"
    "c circa, ca circa"
)
# These take a number as DIVISIONS do, but are as often followed by the word "I" or by a letter.
NUMBERED = "Adventure Appendix Figure Lecture Lesson Letter Plate Psalm Sonnet Stave Table".split()
# After a name, "St." is a street, unless one of these stands before it or one of the saints after it.
BEFORE_SAINTS = (
    "Old New Great Little East West North South Upper Lower Mount Mt Port Fort Lake Cape Bay Rue Hotel Bury The "
    "Mr Mrs Miss Dr Sir Lord Lady Madame Captain"
).split()
SAINTS = (
    "Agnes Albans Andrew Andrews Ann Anne Anthony Antoine Augustine Barbara Bartholomew Benedict Bernard Catherine "
    "Charles Christopher Clair Clare Clement Cloud Croix Cyr David Denis Dunstan Edmund Edmunds Elmo Francis George "
    "Germain Giles Helena Helens Ives Jacques James Jean Jerome Joan John Johns Joseph Jude Julien Just Kilda Kitts "
    "Laurent Lawrence Leger Louis Lucia Luke Malo Margaret Marie Mark Martin Mary Matthew Michael Michel Moritz "
    "Nicholas Pancras Patrick Paul Peter Petersburg Pierre Simon Stephen Teresa Thomas Valentine Vincent"
).split()
RULERS = (
    "Alexander Alfonso Benedict Boniface Catherine Charles Christian Clement Constantine Edward Elizabeth Ferdinand "
    "Francis Frederick George Gregory Gustav Henry Innocent Ivan James John Leo Leopold Louis Mary Napoleon Nicholas "
    "Otto Paul Peter Philip Pius Ramesses Richard Urban Wilhelm William"
).split()
SCALES = table("k thousand, K thousand, m million, M million, mn million, b billion, B billion, bn billion, T trillion")
CURRENCIES = _nouns(
    "$ dollar*, US$ US dollar*, USD US dollar*, A$ Australian dollar*, AUD Australian dollar*, C$ Canadian dollar*,"
    "CAD Canadian dollar*, NZ$ New Zealand dollar*, HK$ Hong Kong dollar*, R$ real|reais, € euro*, EUR euro*, £ pound*,"
    "GBP pound*, ¥ yen, JPY yen, CNY yuan, RMB yuan, ₹ rupee*, INR rupee*, Rs rupee*, Rs. rupee*, ₩ won, ₽ ruble*,"
    "₺ lira, ₪ shekel*, ₦ naira, ₱ peso*, ₫ dong, ₴ hryvnia*, ฿ baht, ₿ bitcoin, CHF Swiss franc*"
)
# By the last word of the currency's name.
HUNDREDTHS = _nouns("dollar cent*, euro cent*, pound penny|pence, rupee paisa|paise, franc centime*")
UNITS = _nouns(
    "% percent, ¢ cent*, ° degree*, °C degree* Celsius, ℃ degree* Celsius, °F degree* Fahrenheit,"
    "℉ degree* Fahrenheit, km kilometer*, m meter*, cm centimeter*, mm millimeter*,"
    "μm micrometer*, µm micrometer*, nm nanometer*, mi mile*, yd yard*, ft foot|feet, kg kilogram*, g gram*,"
    "mg milligram*, μg microgram*, µg microgram*, lb pound*, lbs pound*, oz ounce*, l liter*, L liter*, ml milliliter*,"
    "mL milliliter*, gal gallon*, tsp teaspoon*, tbsp tablespoon*, m² square meter*, km² square kilometer*,"
    "cm² square centimeter*, m³ cubic meter*, ha hectare*, h hour*, hr hour*, hrs hour*, min minute*, mins minute*,"
    "s second*, sec second*, secs second*, ms millisecond*, ns nanosecond*, mph mile* per hour,"
    "kph kilometer* per hour, in. inch|inches,"
    "km/h kilometer* per hour, m/s meter* per second, mpg mile* per gallon, rpm revolution* per minute,"
    "bpm beat* per minute, fps frame* per second, kB kilobyte*, KB kilobyte*, MB megabyte*, GB gigabyte*, TB terabyte*,"
    "KiB kibibyte*, MiB mebibyte*, GiB gibibyte*, MB/s megabyte* per second, GB/s gigabyte* per second,"
    "kbps kilobit* per second, Mbps megabit* per second, Gbps gigabit* per second, Hz hertz, kHz kilohertz,"
    "MHz megahertz, GHz gigahertz, W watt*, kW kilowatt*, MW megawatt*, GW gigawatt*, kWh kilowatt hour*, V volt*,"
    "mAh milliamp hour*, dB decibel*, kcal kilocalorie*, psi pound* per square inch, px pixel*"
)
UNITS |= _nouns(
    "mm² square millimeter*, ft² square foot|square feet, cm³ cubic centimeter*, Ω ohm*, kΩ kilohm*, gns guinea*"
)
UNITS |= {"sq ft": ("square foot", "square feet"), "° C": UNITS["°C"], "° F": UNITS["°F"]}
