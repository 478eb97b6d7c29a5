import pytest
import torch

from hf_emoji.training.new_models import Ingredients, new_bilstm
from hf_emoji.training.settings import TrainingSettings


@pytest.mark.parametrize("inputs", ["both", "characters"])
def test_before_training_a_spelling_gives_its_words_vector(data, monkeypatch, inputs):
    words = ["pizza", "giraffe", "birthday", "holiday", "football", "morning"]
    vectors = torch.randn(6, 64, generator=torch.manual_seed(0))
    monkeypatch.setattr(data, "vectors", lambda: dict(zip(words, vectors.numpy(), strict=True)))
    monkeypatch.setattr("hf_emoji.training.characters.FEWEST_STEPS", 40)
    settings = TrainingSettings(inputs=inputs, word_size=64, lookup_words=0)
    model, tokenizer, _ = new_bilstm(Ingredients(settings, data, [], [], data.label_table()))
    mistyped = model.read_words(tokenizer("piza girafe birhtday holidya footbal mornin", return_tensors="pt").input_ids)
    likeness = model.word_encoder.from_characters(mistyped.spellings[:-1]) @ vectors.t()
    assert likeness.argmax(1).tolist() == list(range(6))
