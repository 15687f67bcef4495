"""Numbers and blanks as other programs write them, spelt again as BTS would."""

import re

_BLANKS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-"})
_FLAGS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]{1,2}")
# Every number that is kept is whole, so three digits after a mark are thousands.
_THOUSANDS = re.compile(r"(-?[1-9][0-9]?)[,.' \u00a0\u202f]([0-9]{3})(?:[.,]0{1,2})?")
_CLOCK = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::00)?")


def blank_to_null(text: str) -> str | None:
    return None if text.strip().lower() in _BLANKS else text


def respell_number(text: str, is_clock: bool = False) -> str | None:
    """Text that is no number is left as it is, for silver to set its row aside."""
    if blank_to_null(text) is None:
        return None
    text = text.strip().replace("−", "-")
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    # 15.000 could as well be fifteen, and the engines read it so.
    if (found := _THOUSANDS.fullmatch(text)) and not text.endswith(".000"):
        return found[1] + found[2]
    if is_clock and (found := _CLOCK.fullmatch(text)):
        return found[1].zfill(2) + found[2]
    return _FLAGS.get(text.lower(), text)
