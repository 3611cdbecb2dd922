"""A unit that is only a part of a heading, as in n_rpm, M/kNm, EngineRPM or "t in ms"."""

import re

from gearfmu.traces.units import is_unit

_JOINT = r"[-._ ]?"
# Only units that are no other word: x_in is not in inches.
_PLAIN = (
    r"(?:deg|rad|rev|[kcm]m)(?:(?:/|[_ ]per[_ ])(?:sec|s|min|h)|_(?:sec|s|h))|[1u]/min|k?rpm|kmp?h|kph|mph"
    rf"|(?:[kcmµu]|da)N{_JOINT}m|N[cm]?m|kgf?{_JOINT}cm|kgf(?:{_JOINT}m)?"
    rf"|(?:lb[fs]?|oz){_JOINT}(?:ft|in)|(?:ft|in){_JOINT}(?:lb[fs]?|oz)(?!{_JOINT}ft)|lbf"
    r"|deg_?[CF]|°[CF]|celsius|fahrenheit|deg(?:rees)?|mrad|arcmin"
    r"|[mu]sec|(?:milli|micro|nano)s(?:econds)?|minutes|hours"
)
# These are initials too, so they count only at the end. And but for a time, min is a minimum.
_SHORT, _OF_TIME = r"[mµun]s|[cmµu]m|k[NWV]|m[AV]", r"mins?|hr?s?"
_WORD_START, _WORD_END = r"(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z])))", r"(?![^\W\d_])"
_END = r"(?=[_.]?$)"  # MATLAB and R write a heading's brackets so


def unit_within(heading: str, like: str | None, is_time: bool) -> str:
    """The unit that converts to `like`, which with no model is None. One that ends the heading counts in any case."""
    short = f"{_SHORT}|{_OF_TIME}" if is_time else _SHORT
    words = list(re.finditer(rf"(?i){_WORD_START}(?:(?P<plain>{_PLAIN}){_WORD_END}|(?:{short}){_END})", heading))
    last = [word for word in words if not heading[word.end() :].strip("_.")]
    bracketed = re.findall(r"[\[(]([^\[\]()]{1,40})[\])]" if like else r"\[([^\[\]]{1,40})\]", heading)
    for hint in [*map(_spelt, last), *bracketed, *map(_spelt, words if like else ())]:
        if not hint.isdigit() and is_unit(hint, like):
            return hint
    return next((_spelt(word) for word in last if word["plain"]), "")


def _spelt(word: re.Match[str]) -> str:
    text = re.sub(r"(?i)[_ ]per[_ ]|_(?=(?:sec|s|h)$)", "/", word[0])
    return re.sub(r"(?i)^(milli|micro|nano)s.*", lambda unit: f"{unit[1].lower()}second", text).replace("_", ".")
