"""Rewrites what an EPUB 2 page may have and an EPUB 3 page may not (HTML, "Obsolete features"), and keeps its look."""

from xml.dom import minidom

_ELEMENTS = {
    "acronym": ("abbr", ""),
    "big": ("span", "font-size: larger"),
    "center": ("div", "text-align: center"),
    "font": ("span", ""),
    "strike": ("s", ""),
    "tt": ("span", "font-family: monospace"),
}
# Each attribute's property in CSS, or "" if it has none.
_ATTRIBUTES = {
    "align": "text-align",
    "bgcolor": "background-color",
    "cellspacing": "border-spacing",
    "color": "color",
    "face": "font-family",
    "height": "height",
    "valign": "vertical-align",
    "width": "width",
    **dict.fromkeys("axis border cellpadding char charoff clear frame hspace longdesc noshade nowrap".split(), ""),
    **dict.fromkeys("rules size summary version vspace".split(), ""),
}
_XHTML = "http://www.w3.org/1999/xhtml"
_SIZED = ("canvas", "embed", "iframe", "img", "object", "video")


def upgrade(page: minidom.Document) -> None:
    for element in page.getElementsByTagNameNS(_XHTML, "*"):
        if element.hasAttribute("http-equiv") and element.parentNode:
            element.parentNode.removeChild(element)
        element.tagName, style = _ELEMENTS.get(element.tagName, (element.tagName, ""))
        styles = [style, *(_as_style(element, name) for name in _ATTRIBUTES if element.hasAttribute(name))]
        if any(styles):
            element.setAttribute("style", "; ".join(filter(None, [*styles, element.getAttribute("style")])))


def _as_style(element: minidom.Element, name: str) -> str:
    value = element.getAttribute(name)
    is_size = name in ("width", "height") and element.tagName in _SIZED and value.isdigit()
    if is_size or (name, element.tagName, value) == ("border", "table", "1"):
        return ""
    element.removeAttribute(name)
    if name == "align" and element.tagName in ("table", "img"):
        return {"left": "float: left", "right": "float: right", "center": "margin-inline: auto"}.get(value, "")
    return f"{_ATTRIBUTES[name]}: {value}{'px' * value.isdigit()}" if _ATTRIBUTES[name] and value else ""
