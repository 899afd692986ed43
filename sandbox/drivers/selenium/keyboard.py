"""Builds the key events that chromedriver makes of a text, for the keys of a US keyboard that only write, and Enter."""

import string
from collections.abc import Iterator

from ...browser.devtools import Message

SHIFT = 8
# Each key's name leads to what it writes without and with Shift, and its code.
KEYS = {
    **{f"Key{capital}": (capital.lower(), capital, ord(capital)) for capital in string.ascii_uppercase},
    **{
        f"Digit{digit}": (digit, character, ord(digit))
        for digit, character in zip(string.digits, ")!@#$%^&*(", strict=True)
    },
    "Space": (" ", " ", 32),
    "Semicolon": (";", ":", 186),
    "Equal": ("=", "+", 187),
    "Comma": (",", "<", 188),
    "Minus": ("-", "_", 189),
    "Period": (".", ">", 190),
    "Slash": ("/", "?", 191),
    "Quote": ("'", '"', 222),
}
NAMES = {character: name for name, (plain, shifted, _) in KEYS.items() for character in (plain, shifted)}
# The last two are Selenium's `Keys.RETURN` and `Keys.ENTER`.
ENTER_KEYS = "\n\ue006\ue007"


def can_type(text: str) -> bool:
    """Enter may open a dialog or another page, so no key may follow it."""
    return bool(text) and set(text[:-1]) <= NAMES.keys() and (text[-1] in NAMES or text[-1] in ENTER_KEYS)


def key_events(text: str) -> Iterator[Message]:
    shift = {"key": "Shift", "code": "ShiftLeft", "windowsVirtualKeyCode": 16}
    for character in text:
        if character in ENTER_KEYS:
            enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
            yield enter | {"type": "keyDown", "text": "\r", "unmodifiedText": "\r"}
            yield enter | {"type": "keyUp"}
            continue
        plain, _, code = KEYS[NAMES[character]]
        needs_shift = character != plain
        modifiers = SHIFT if needs_shift else 0
        key = {"key": character, "code": NAMES[character], "windowsVirtualKeyCode": code, "modifiers": modifiers}
        if needs_shift:
            yield shift | {"type": "rawKeyDown"}
        yield key | {"type": "keyDown", "text": character, "unmodifiedText": plain}
        yield key | {"type": "keyUp"}
        if needs_shift:
            yield shift | {"type": "keyUp"}
