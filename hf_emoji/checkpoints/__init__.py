"""The models that ship in the package."""

from pathlib import Path

from ..errors import UserError, require

TEXT_MODEL = "emoji-bilstm-en"
PHOTO_MODEL = "emoji-fusion-en"
SHIPPED = (TEXT_MODEL, PHOTO_MODEL)
FOLDER = Path(__file__).parent


def checkpoint(name: str = TEXT_MODEL) -> str:
    """The folder of a shipped model. The photo model downloads its image tower on first use."""
    if name == TEXT_MODEL:
        return str(FOLDER / name)
    if name == PHOTO_MODEL:
        require("photos")
        from .assembly import assembled

        return str(assembled())
    raise UserError(f"No model named '{name}' ships with hf_emoji, only {' and '.join(SHIPPED)}")
