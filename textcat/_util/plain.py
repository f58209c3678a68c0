"""Make users' text safe to show."""

from __future__ import annotations

import re

# Control codes, line and paragraph separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    r"""Return text on one line, with its control and escape codes spelled out.

    >>> print(printable("caf\u00e9\x1b[31m\n"))
    café\x1b[31m\n
    """
    return _UNSAFE.sub(lambda code: ascii(code[0])[1:-1], str(text))
