"""A PyTorch model with its preprocessors, and the complete repository that they are saved as."""

import shutil
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from safetensors import SafetensorError
from tokenizers import Tokenizer

from .errors import UserError
from .graph import write_graph
from .models.base import EmojiModel
from .models.processing import EmojiProcessor
from .registration import MODELS
from .runtime.folder import GRAPH_FILE, INT8_GRAPH_FILE, WEIGHTS_FILE, needed, read_config


class Parts(NamedTuple):
    model: EmojiModel
    tokenizer: Any
    image_processor: Any = None

    @classmethod
    def load(cls, folder: Path) -> "Parts":
        """Only the installed classes run, never the code in the folder."""
        if (model_type := read_config(folder)["model_type"]) not in MODELS:
            raise UserError(f"'{model_type}' is an architecture from a newer hf_emoji. Upgrade hf_emoji")
        needed(folder, "model*.safetensors"), needed(folder, "tokenizer.json")
        try:
            model = MODELS[model_type].from_pretrained(folder, use_safetensors=True)
        except SafetensorError as error:
            raise UserError(f"The weights in {folder} are damaged ({error}). Copy or download them again") from error
        images = transformers.ViTImageProcessor.from_pretrained(folder) if model.reads_photos else None
        return cls(model, transformers.PreTrainedTokenizerFast.from_pretrained(folder), images)

    def splitter(self) -> Tokenizer:
        """A copy that neither pads nor cuts, since every call of the tokenizer changes those settings."""
        splitter = deepcopy(self.tokenizer.backend_tokenizer)
        splitter.no_padding(), splitter.no_truncation()
        return splitter

    def save(self, folder: Path, float16: bool = False) -> None:
        """With `float16` the file is half the size, and the config still has the weights loaded in full precision."""
        weights = self.model.state_dict()
        halved = {name: each.half() for name, each in weights.items() if float16 and each.is_floating_point()}
        self.model.save_pretrained(folder, state_dict=weights | halved)
        self.tokenizer.backend_tokenizer.no_padding()  # left over from the last call, and other languages would obey it
        self.tokenizer.save_pretrained(folder)
        # transformers indents that file, which triples its size, and has no option not to.
        self.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        if self.image_processor is not None:
            self.image_processor.save_pretrained(folder)
            EmojiProcessor(self.image_processor, self.tokenizer).save_pretrained(folder)
        for name, is_wanted in ((GRAPH_FILE, self.model.traceable), (INT8_GRAPH_FILE, self.model.faster_in_int8)):
            (folder / name).unlink(missing_ok=True)
            if is_wanted:
                write_graph(self.model, folder / name, with_weights=False, int8=name == INT8_GRAPH_FILE)
        shutil.copymode(folder / "config.json", folder / WEIGHTS_FILE)  # safetensors writes for the owner only
