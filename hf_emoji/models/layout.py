"""What the numbers in a checkpoint mean."""

from collections.abc import Mapping
from typing import Any, NamedTuple

FORMAT_VERSION = 2
PADDING, UNKNOWN = 0, 1
MARGIN_BINS = 8  # of how sure the spelling look-up is; half lie on each side of its threshold


class TokenLayout(NamedTuple):
    """Our token ids run: padding, unknown, the alphabet, the alphabet inside a word, then words, commonest first.

    An encoder brings its own tokenizer, which has no alphabet in this sense.
    """

    alphabet_size: int = 0
    padding_id: int = PADDING
    special_tokens: int = 0  # that the tokenizer adds to every post

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "TokenLayout":
        side = config.get("text") or config
        return cls(**{name: side[name] for name in cls._fields if name in side})

    @property
    def inside_word(self) -> range:
        """The ids of characters that continue a word."""
        start = UNKNOWN + 1 + self.alphabet_size
        return range(start, start + self.alphabet_size)

    @property
    def first_word(self) -> int:
        return self.inside_word.stop

    def continues(self, ids: Any) -> Any:
        """Which ids of an array or a tensor continue a word."""
        return (ids >= self.inside_word.start) & (ids < self.inside_word.stop)
