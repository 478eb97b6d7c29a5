"""What a post's words are. The builder and the tokenizer run the same normaliser and splitter."""

import unicodedata

import regex
from tokenizers import Regex, normalizers, pre_tokenizers

from .emojis.sequences import SEQUENCE_OR_LEFTOVER

LINK = r"(?i:https?://\S*|www\.\S+|https?(?!\w))"
# Without a scheme, a link shows by its path or by a common ending.
BARE_LINK = r"(?<![.@-])(?:[\w-]++\.)+(?:\p{L}{2,}/\S*|(?i:com|org|net|edu|gov)(?!\w)(?:[/?#]\S*)?)"
HANDLE = r"@\w+(?:\.\w+)*(?:@[\w-]+(?:\.[\w-]+)+)?"  # on Mastodon, with its server
LINK_OR_HANDLE = rf"(?<!\w)(?:{LINK}|(?<![.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|{BARE_LINK})|{HANDLE}"
BETWEEN_HASHTAG_WORDS = r"(?=\p{Lu})(?<=\p{Ll})(?<=#\w{1,60})"  # #PizzaNight
APOSTROPHES = "[‘’ʼ`]"
# Scripts without spaces. They are ranges, because Python, Rust and JavaScript name scripts differently.
HAN, HIRAGANA, KATAKANA = "\u3005-\u3007\u3400-\u9fff\U00020000-\U000323af", "\u3041-\u3096", "\u30a1-\u30fa\u30fc"
THAI_AND_KIN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Lao, Burmese and Khmer
# There, a word is one Chinese character, a run of one kind of kana, or a consonant with its vowels.
UNSPACED_WORD = f"[{HAN}]|[{HIRAGANA}][{HIRAGANA}ー]*|[{KATAKANA}]+|[เ-ไເ-ໄ]?[{THAI_AND_KIN}][\\p{{M}}ะาະາ]*"
NO_LETTER = r"\p{P}\p{S}\p{Z}\p{C}" + HAN + HIRAGANA + KATAKANA + THAI_AND_KIN
WITHIN_WORD = f"[\u200c\u200d]|'(?=[^{NO_LETTER}\\p{{M}}\\p{{N}}])"  # joiners belong to words in Hindi and Persian
WORD = f"[^{NO_LETTER}\\p{{M}}][^{NO_LETTER}]*(?:(?:{WITHIN_WORD})[^{NO_LETTER}]*)*"
EMOTICON = r"(?:(?::|(?<!\S)[;=])'?-?[()dpo/|*]|</?3|\^_?\^|-_-)(?![\p{L}\p{N}/])"
TOKEN = f"{WORD}|{UNSPACED_WORD}|{EMOTICON}" + r"|[.!?]{1,3}|[\p{P}\p{S}]"

_without_links = normalizers.Replace(Regex(LINK_OR_HANDLE), " ")
_hashtags_split = normalizers.Replace(Regex(BETWEEN_HASHTAG_WORDS), " ")
_standard = [normalizers.Lowercase(), normalizers.Replace(Regex(APOSTROPHES), "'")]
# Emojis go first, because NFKC turns some of them into letters.
_without_emojis_or_links = normalizers.Replace(Regex(f"{SEQUENCE_OR_LEFTOVER}|{LINK_OR_HANDLE}"), " ")
NORMALIZER = normalizers.Sequence([_without_emojis_or_links, normalizers.NFKC(), _hashtags_split, *_standard])
SPLITTER = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)

_of_tidy_text = normalizers.Sequence([normalizers.NFKC(), *_standard])  # the steps that `tidy` leaves to do
_may_hold_link = regex.compile(r"@|\.\w|(?i:http)")
_stray = regex.compile("(?<![\\p{L}\\p{M}])\u200d|[\ud800-\udfff\x00]")


def without_strays(text: str) -> str:
    """Free of loose joiners, and of the surrogates that a clipped emoji leaves."""
    return text if text.isascii() and "\x00" not in text else _stray.sub("", text)


def strip_links(text: str) -> str:
    """The text without links, handles and e-mail addresses."""
    return _without_links.normalize_str(text) if _may_hold_link.search(text) else text


def split_hashtags(text: str) -> str:
    return _hashtags_split.normalize_str(unicodedata.normalize("NFC", text)) if "#" in text else text


def tidy(text: str) -> str:
    """Lower case, composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def cleaned(text: str) -> str:
    """Any text as the tokenizer normalises it."""
    return NORMALIZER.normalize_str(text)


def standard(text: str) -> str:
    """A tidy text as the tokenizer normalises it, which is quicker."""
    return _of_tidy_text.normalize_str(text)


def tokens(text: str) -> list[str]:
    """The words and punctuation of a tidy text, as the tokenizer splits them."""
    return [token for token, _ in SPLITTER.pre_tokenize_str(standard(text))]


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0].isalnum()]
