"""The key events that chromedriver makes of a text, for the keys of a US keyboard that only write."""

import string
from collections.abc import Iterator

from ...browser.devtools import Message

SHIFT = 8
# By the key's name: what it writes without and with Shift, and its code.
KEYS = {
    **{f"Key{big}": (big.lower(), big, ord(big)) for big in string.ascii_uppercase},
    **{f"Digit{digit}": (digit, sign, ord(digit)) for digit, sign in zip(string.digits, ")!@#$%^&*(", strict=True)},
    "Space": (" ", " ", 32),
    "Semicolon": (";", ":", 186),
    "Equal": ("=", "+", 187),
    "Comma": (",", "<", 188),
    "Minus": ("-", "_", 189),
    "Period": (".", ">", 190),
    "Slash": ("/", "?", 191),
    "Quote": ("'", '"', 222),
}
NAMES = {sign: name for name, (plain, shifted, _) in KEYS.items() for sign in (plain, shifted)}


def can_type(text: str) -> bool:
    return bool(text) and set(text) <= NAMES.keys()


def key_events(text: str) -> Iterator[Message]:
    shift = {"key": "Shift", "code": "ShiftLeft", "windowsVirtualKeyCode": 16}
    for sign in text:
        plain, _, code = KEYS[NAMES[sign]]
        key = {"key": sign, "code": NAMES[sign], "windowsVirtualKeyCode": code, "modifiers": SHIFT * (sign != plain)}
        stroke = [key | {"type": "keyDown", "text": sign, "unmodifiedText": plain}, key | {"type": "keyUp"}]
        yield from stroke if sign == plain else [shift | {"type": "rawKeyDown"}, *stroke, shift | {"type": "keyUp"}]
