"""What a post's words are. The builder and the tokenizer both work from these patterns."""

import unicodedata

import regex

LINK_OR_HANDLE = (
    r"(?<!\w)(?i:https?://\S*|www\.\S+|https?(?!\w))|(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|@\w+(?:\.\w+)*"
)
BETWEEN_HASHTAG_WORDS = r"(?=\p{Lu})(?<=\p{Ll})(?<=#\w{1,60})"  # #PizzaNight
APOSTROPHES = "[‘’ʼ`]"
# Joiners belong to words in Hindi and Persian.
WORD = "[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}\u200c\u200d]*(?:'\\p{L}+)*"
TOKEN = WORD + r"|[.!?]{1,3}|[\p{P}\p{S}]"

_link_or_handle = regex.compile(LINK_OR_HANDLE)
_between_hashtag_words = regex.compile(BETWEEN_HASHTAG_WORDS)
_apostrophes = regex.compile(APOSTROPHES)
_stray = regex.compile("(?<![\\p{L}\\p{M}])\u200d|[\ud800-\udfff\x00]")
_word = regex.compile(WORD)
_token = regex.compile(TOKEN)


def strip_links(text: str) -> str:
    """The text without links, handles and e-mail addresses."""
    if "@" in text or "http" in (lower := text.lower()) or "www." in lower:
        return _link_or_handle.sub(" ", text)
    return text


def split_hashtags(text: str) -> str:
    return _between_hashtag_words.sub(" ", unicodedata.normalize("NFC", text)) if "#" in text else text


def tidy(text: str) -> str:
    """Lower case, composed accents and single spaces."""
    if not text.isascii() or "\x00" in text:
        text = unicodedata.normalize("NFC", _stray.sub("", text))
    return " ".join(text.lower().split())


def _standard(text: str) -> str:
    return (
        text.replace("`", "'") if text.isascii() else _apostrophes.sub("'", unicodedata.normalize("NFKC", text).lower())
    )


def words(text: str) -> list[str]:
    """The words of a tidy text."""
    return _word.findall(_standard(text))


def tokens(text: str) -> list[str]:
    """The words and punctuation of a tidy text, as the tokenizer splits them."""
    return _token.findall(_standard(text))
