"""Why a model suggested what it did. `explanations` computes; the other modules draw."""

from .explanations import Explanation, Word, explain

__all__ = ["Explanation", "Word", "explain"]
