"""Tells the Auto classes about our models. The pipeline registers itself in inference/pipeline.py."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoProcessor

from .errors import UserError
from .models.base import EmojiModel
from .models.bilstm import EmojiBiLSTM
from .models.fasttext import EmojiFastText
from .models.fusion import EmojiFusion
from .models.image import EmojiImage
from .models.processing import EmojiProcessor

MODELS = (EmojiBiLSTM, EmojiFastText, EmojiImage, EmojiFusion)

for model in MODELS:
    AutoConfig.register(model.config_class.model_type, model.config_class)
    AutoModel.register(model.config_class, model)
    AutoModelForSequenceClassification.register(model.config_class, model)
    # Saving then copies the code beside the weights, for `trust_remote_code`.
    model.config_class.register_for_auto_class()
    model.register_for_auto_class()
for model in (EmojiImage, EmojiFusion):
    AutoProcessor.register(model.config_class, EmojiProcessor)
EmojiProcessor.register_for_auto_class()


def model_class(model_type: str) -> type[EmojiModel]:
    for model in MODELS:
        if model.config_class.model_type == model_type:
            return model
    raise UserError(f"'{model_type}' is an architecture from a newer hf_emoji. Upgrade hf_emoji")
