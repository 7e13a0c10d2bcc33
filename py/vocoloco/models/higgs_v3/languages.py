"""The 102 languages in which Boson's model card reports under 10% of words or characters wrong.

The model is never told the language, which only decides how numbers are spelled and how a take is checked.
"""

from functools import cache

from vocoloco.text.languages.codes import language_names

_CODES = (
    "af arb as ast az ba be bg bn bs ca ceb ckb cs cy da de el en eo es et eu fa fi fil fr ga gl gu ha he hi hr ht "
    "hu hy id is it ja jv ka kab kam kea kk kn ko ky la lb lg ln lt luo lv mhr mi mk ml mn mr ms mt nl no npi nso ny "
    "oc om pa pl ps pt ro ru rw sd sk sl sn so sq sr sv sw ta te tg th tr ug uk umb ur uz vi xh zh zu"
)


@cache
def languages() -> dict[str, str]:
    names = language_names() | {"la": "Latin"}
    return {code: names[code] for code in _CODES.split()}
