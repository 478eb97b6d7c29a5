"""The models that ship in the package."""

from pathlib import Path

TEXT_MODEL = "emoji-bilstm-en"
MULTILINGUAL_MODEL = "emoji-multilingual"
FASTEST_MODEL = "emoji-fasttext-en"
PHOTO_MODEL = "emoji-fusion-en"
TEXT_MODELS = (TEXT_MODEL, MULTILINGUAL_MODEL, FASTEST_MODEL)
SHIPPED = (*TEXT_MODELS, PHOTO_MODEL)
FOLDER = Path(__file__).parent
