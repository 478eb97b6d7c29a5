"""Tells the Auto classes about our models. The pipeline registers itself in pipeline.py."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoProcessor

from .models.bilstm import EmojiBiLSTM
from .models.encoder import EmojiEncoder
from .models.fasttext import EmojiFastText
from .models.fusion import EmojiFusion
from .models.image import EmojiImage
from .models.processing import EmojiProcessor

CLASSES = (EmojiBiLSTM, EmojiFastText, EmojiEncoder, EmojiImage, EmojiFusion)
MODELS = {model.config_class.model_type: model for model in CLASSES}

for model_type, model in MODELS.items():
    AutoConfig.register(model_type, model.config_class)
    AutoModel.register(model.config_class, model)
    AutoModelForSequenceClassification.register(model.config_class, model)
    if model.reads_photos:
        AutoProcessor.register(model.config_class, EmojiProcessor)
    # Saving then copies the code beside the weights, for `trust_remote_code`.
    model.config_class.register_for_auto_class()
    model.register_for_auto_class()
EmojiProcessor.register_for_auto_class()
