"""The Markdown-like formatting that chat apps share."""

import re

type Message = tuple[str, str | None] | None  # text and sender

_code = re.compile(r"```.*?```|``.+?``|`[^`\n]+`", re.DOTALL)
_labelled_link = re.compile(r"\[([^\[\]\n]*)\]\(<?https?://[^\s)]*\)")
_emphasis = re.compile(r"(?<![\w*~|])(\*{1,3}|_{1,3}|~{1,2}|\|\|)(?=\S)([^\n]{1,500}?)(?<=\S)\1(?!\w)")
_line_start = re.compile(r"^(?:>>>|>|#{1,3}|-#) ", re.MULTILINE)


def without_code(text: str) -> str:
    return _code.sub(" ", text)


def without_formatting(text: str) -> str:
    text = _line_start.sub("", _labelled_link.sub(r"\1", without_code(text)))
    return _emphasis.sub(r"\2", _emphasis.sub(r"\2", text))
