"""The Space. `hf-emoji push space` puts the package beside this file, and model.txt if another model was chosen."""

import argparse
from pathlib import Path

from hf_emoji.checkpoints import TEXT_MODEL
from hf_emoji.demo.app import launch

CHOSEN = Path(__file__).with_name("model.txt")

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default=CHOSEN.read_text() if CHOSEN.exists() else TEXT_MODEL)
    launch(parser.parse_args().model)
