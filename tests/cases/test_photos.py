import numpy as np
import pillow_heif
import pytest
from PIL import Image

import hf_emoji
from hf_emoji import UserError
from hf_emoji.files import photos
from hf_emoji.files.photos import open_photo

pillow_heif.register_heif_opener()  # to write the samples

# Dark on the left and light on the right, so that a turn, an inversion or clipping would show.
GREYS = np.repeat([[60] * 32 + [200] * 32], 32, axis=0).astype(np.uint8)
PHOTO = Image.fromarray(GREYS).convert("RGB")
TURNED = Image.Exif()
TURNED[0x0112] = 6


KINDS = [
    ("grey.jpg", PHOTO.convert("L"), {}),
    ("palette.png", PHOTO.quantize(), {}),
    ("rgba.png", PHOTO.convert("RGBA"), {}),
    ("cmyk.jpg", PHOTO.convert("CMYK"), {}),
    ("deep.png", Image.fromarray(GREYS.astype(np.uint16) * 257), {}),
    ("turned.jpg", PHOTO.rotate(90, expand=True), {"exif": TURNED}),
    ("photo.webp", PHOTO, {}),
    ("photo.heic", PHOTO, {}),
    ("moving.gif", PHOTO, {"save_all": True, "append_images": [PHOTO.rotate(180)]}),
]


@pytest.mark.parametrize(("name", "photo", "options"), KINDS)
def test_upright_rgb(tmp_path, name, photo, options):
    photo.save(tmp_path / name, **options)
    opened = open_photo(tmp_path / name)
    assert opened.mode == "RGB"
    assert np.abs(np.asarray(opened, float) - np.asarray(PHOTO)).mean() < 4


def test_every_kind_is_scored_as_it_is_read(interface, trained, tmp_path):
    model = hf_emoji.load(trained("fusion"))
    for name, photo, options in KINDS:
        photo.save(path := tmp_path / name, **options)
        expected = {each["emoji"]: each["score"] for each in model(open_photo(path))}
        assert interface.describe(path) == pytest.approx(expected, abs=0.006), name  # the Space shows whole percents


def test_a_truncated_photo_is_refused(interface, tmp_path):
    PHOTO.save(path := tmp_path / "cut.jpg")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="Cannot read"):
        interface.describe(path)


def test_transparency_is_white():
    assert open_photo(Image.new("RGBA", (4, 4))).getpixel((0, 0)) == (255, 255, 255)


def test_limit(tmp_path, monkeypatch):
    PHOTO.save(tmp_path / "a.png")
    monkeypatch.setattr(photos, "MAX_PIXELS", 1000)
    with pytest.raises(UserError, match="more than 1,000 pixels"):
        open_photo(tmp_path / "a.png")
