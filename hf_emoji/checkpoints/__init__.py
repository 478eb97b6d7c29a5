"""The models that ship in the package."""

from pathlib import Path

TEXT_MODEL = "emoji-bilstm-en"
PHOTO_MODEL = "emoji-fusion-en"
SHIPPED = (TEXT_MODEL, PHOTO_MODEL)
FOLDER = Path(__file__).parent
