"""Any photo, upright and in RGB."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from ..errors import UserError

MAX_PIXELS = 250_000_000
WORKING_SIDE = 1024  # far above what any backbone takes
# Pillow's other readers include some that start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "HEIF", "AVIF", "TIFF", "BMP")

register_heif_opener()
if Image.MAX_IMAGE_PIXELS is not None:  # its default refuses what a 200-megapixel phone takes
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def open_photo(source: Any, side: int = WORKING_SIDE) -> Image.Image:
    """A path, bytes, array or PIL image as RGB, at most `side` pixels long. URLs are never fetched."""
    name = source if isinstance(source, str | Path) else "the photo"
    try:
        if isinstance(source, Image.Image | np.ndarray):
            return _upright_rgb(Image.fromarray(source) if isinstance(source, np.ndarray) else source, side)
        if not isinstance(source, str | Path | bytes):
            raise UserError(f"A photo must be a path, bytes or a PIL image, not {type(source).__name__}")
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS) as photo:
            if photo.width * photo.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            photo.draft("RGB", (side, side))
            return _upright_rgb(photo, side)
    except Image.DecompressionBombError as error:
        raise UserError(f"{name} has more than {MAX_PIXELS:,} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise UserError(f"Cannot read {name}: it is not {', '.join(FORMATS)}") from error
    except (OSError, SyntaxError, EOFError) as error:
        raise UserError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _upright_rgb(photo: Image.Image, side: int) -> Image.Image:
    photo = ImageOps.exif_transpose(photo)
    if photo.mode.startswith("I"):  # 16 bits, which `convert` would clip to white
        photo = Image.fromarray((np.asarray(photo).clip(0, 65535) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    photo = photo.convert("RGB")
    photo.thumbnail((side, side))
    photo.info.clear()
    return photo
