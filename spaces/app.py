"""The Space. `hf-emoji push space` puts the package beside this file, and model.txt if another model was chosen."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.demo.app import launch

CHOSEN = Path(__file__).with_name("model.txt")

if os.environ.get("SPACES_ZERO_GPU"):  # ZeroGPU starts only an app with such a function, though ours needs no GPU
    import_module("spaces").GPU(lambda: None)

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default=CHOSEN.read_text() if CHOSEN.exists() else TEXT_MODEL)
    launch(parser.parse_args().model, device="cpu")
