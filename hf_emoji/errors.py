"""Mistakes that the user can mend, and the check for optional dependencies."""

from importlib.util import find_spec

EXTRAS = {
    "train": ("accelerate", "duckdb", "datasets", "gensim", "sklearn"),
    "photos": ("PIL", "pillow_heif", "timm"),
    "export": ("onnx", "onnxruntime"),
    "demo": ("gradio", "sklearn"),
}


class UserError(ValueError):
    """Its message is one line that names the cause and what to do."""


def missing_modules(extra: str) -> list[str]:
    return [module for module in EXTRAS[extra] if find_spec(module) is None]


def require(extra: str) -> None:
    if missing := missing_modules(extra):
        raise UserError(f"{missing[0]} is not installed. In the hf_emoji checkout, run: pip install '.[{extra}]'")
