"""Any photo, upright and in RGB."""

from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from ..errors import UserError

MAX_PIXELS = 80_000_000
MAX_JPEG_PIXELS = 250_000_000  # only a JPEG can be decoded at a fraction of its size
WORKING_SIDE = 1024  # far above what any backbone takes
# Pillow's other readers include some that start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP")


def _opened(file: BinaryIO) -> Image.Image:
    """Pillow's pixel limit and list of readers belong to the host program, so two readers are called directly."""
    start = file.read(64)
    file.seek(0)
    if start.startswith(b"\xff\xd8\xff"):
        return JpegImageFile(file)
    return pillow_heif.HeifImageFile(file) if pillow_heif.is_supported(start) else Image.open(file, formats=FORMATS)


def open_photo(source: Any, side: int = WORKING_SIDE) -> Image.Image:
    """A path, bytes, array or PIL image as RGB, at most `side` pixels long. URLs are never fetched."""
    name = source if isinstance(source, str | Path) else "the photo"
    try:
        if isinstance(source, Image.Image | np.ndarray):
            return _upright_rgb(Image.fromarray(source) if isinstance(source, np.ndarray) else source, side)
        if not isinstance(source, str | Path | bytes):
            raise UserError(f"A photo must be a path, bytes or a PIL image, not {type(source).__name__}")
        with BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file, _opened(file) as photo:
            if photo.width * photo.height > (MAX_JPEG_PIXELS if photo.format == "JPEG" else MAX_PIXELS):
                raise Image.DecompressionBombError
            photo.draft("RGB", (side, side))
            return _upright_rgb(photo, side)
    except Image.DecompressionBombError as error:
        raise UserError(f"{name} has more than {MAX_PIXELS:,} pixels, or as a JPEG {MAX_JPEG_PIXELS:,}") from error
    except Image.UnidentifiedImageError as error:
        raise UserError(f"Cannot read {name}: it is not {', '.join(FORMATS)} or HEIC") from error
    except (OSError, SyntaxError, EOFError) as error:
        raise UserError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _upright_rgb(photo: Image.Image, side: int) -> Image.Image:
    if (shrink := max(photo.size) / (4 * side)) > 1:  # first, since each step below makes a copy
        photo = photo.resize([max(1, round(each / shrink)) for each in photo.size], Image.Resampling.NEAREST)
    photo = ImageOps.exif_transpose(photo)
    if photo.mode.startswith("I"):  # 16 bits, which `convert` would clip to white
        photo = Image.fromarray((np.asarray(photo).clip(0, 65535) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    photo = photo.convert("RGB")
    photo.thumbnail((side, side))
    photo.info.clear()
    return photo
