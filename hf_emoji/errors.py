"""Mistakes that the user can mend, and the check for optional dependencies."""

from importlib.util import find_spec

_TORCH = ("torch", "transformers", "onnx")
EXTRAS = {
    "parquet": ("pyarrow",),
    "torch": _TORCH,
    "train": (*_TORCH, "accelerate", "duckdb", "datasets", "sklearn"),
    "photos": (*_TORCH, "PIL", "pillow_heif", "timm"),
    "export": _TORCH,
    "demo": ("gradio", "sklearn"),
}


class UserError(ValueError):
    """Its message is one line that names the cause and what to do."""


def require(extra: str) -> None:
    if missing := [module for module in EXTRAS[extra] if find_spec(module) is None]:
        raise UserError(f"{missing[0]} is not installed. In the hf_emoji checkout, run: pip install '.[{extra}]'")


def require_gensim() -> None:
    if find_spec("gensim") is None:
        raise UserError("Building a data set needs gensim. In the hf_emoji checkout, run: python install_gensim.py")
