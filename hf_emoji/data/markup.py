"""Taking out what an API or a web page added to a post."""

import html
import re

_inline_tag = re.compile(r"</?(?:a|span|b|i|u|s|em|strong|font|del|sup|sub)(?:\s+[\w-]+=[^<>]*)?>", re.IGNORECASE)
_other_markup = re.compile(
    r"<(code|pre)\b[^<>]*>[^<]*</\1>"
    r"|</?(?:p|br|div|li|ul|ol|blockquote|img|hr|h[1-6]|code|pre)(?:\s+[\w-]+=[^<>]*)?\s*/?>"
    r"|<(?:[@#!][!&]?\w+(?:\|[^<>]*)?|a?:\w+:\d+|t:\d+(?::\w)?|https?://[^<>\s]*)>",  # Discord's and Slack's
    re.IGNORECASE,
)
_entity = re.compile(r"&(?:amp;)*(#?\w{1,30};)")


def without_markup(post: str) -> str:
    """Inline tags leave no space, since Mastodon puts them inside handles and links."""
    if "<" in post:
        post = _other_markup.sub(" ", _inline_tag.sub("", post))
    return _entity.sub(lambda entity: html.unescape(f"&{entity[1]}"), post) if "&" in post else post
