"""What Unicode says about emojis, and finding, folding and removing them."""

from .catalogue import Emoji, is_flag, table
from .sequences import find, fold, remove, sequences_in, split

__all__ = ["Emoji", "find", "fold", "is_flag", "remove", "sequences_in", "split", "table"]
