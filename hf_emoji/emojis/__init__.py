"""What Unicode says about emojis, and finding, folding and removing them."""

from .catalogue import Emoji, table
from .sequences import find, fold, remove, split

__all__ = ["Emoji", "find", "fold", "remove", "split", "table"]
