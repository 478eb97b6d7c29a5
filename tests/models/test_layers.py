import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from hf_emoji.data.stored import label_table
from hf_emoji.models.bilstm import EmojiBiLSTM
from hf_emoji.models.fasttext import EmojiFastText
from hf_emoji.models.layers import BiLSTM, FeatureAttention, WordAttention, reversal
from hf_emoji.training.vocabulary import Vocabulary

VOCABULARY = Vocabulary(sorted(set("pizzanightonce")), ["pizza", "night", "once"])
LABELS = label_table(list("🍕🐶😂⚽"), list("aabb"), np.ones(4))


def arrays(module):
    return [weights.detach().numpy() for weights in module.parameters()]


def built(model_class, config_class, **options):
    model = model_class(config_class(**LABELS | options, **VOCABULARY.config(), word_size=6)).eval()
    model.word_encoder.spellings.copy_(VOCABULARY.spellings(model.config.max_word_length))
    return model


def test_equation_1():
    layer, word, characters = FeatureAttention(4), torch.randn(1, 4), torch.randn(1, 4)
    matrix, bias = arrays(layer)
    scores = np.exp(matrix @ np.concatenate([word[0], characters[0]]) + bias)
    alpha = scores / scores.sum()
    fused, weight = layer(word, characters)
    np.testing.assert_allclose(
        fused.detach()[0], alpha[0] * word[0].numpy() + alpha[1] * characters[0].numpy(), atol=1e-6
    )
    assert weight.item() == pytest.approx(alpha[0], abs=1e-6)


def test_equation_2():
    layer, states = WordAttention(4, 3), torch.randn(5, 1, 4)
    matrix, bias, context = arrays(layer)
    real = states[:3, 0].numpy()
    scores = np.array([np.exp(np.tanh(matrix @ state + bias) @ context[0]) for state in real])
    pooled, weights = layer(states, torch.arange(5)[:, None] < 3)
    np.testing.assert_allclose(weights.detach()[0], [*scores / scores.sum(), 0, 0], atol=1e-6)
    np.testing.assert_allclose(pooled.detach()[0], scores / scores.sum() @ real, atol=1e-6)


def test_two_one_way_lstms_equal_a_packed_bidirectional_one():
    ours, reference = BiLSTM(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    reference.load_state_dict(
        ours.rightward.state_dict()
        | {f"{name}_reverse": weights for name, weights in ours.leftward.state_dict().items()}
    )
    sequences, lengths = torch.randn(5, 3, 3), torch.tensor([2, 5, 1])
    expected = pad_packed_sequence(reference(pack_padded_sequence(sequences, lengths, enforce_sorted=False))[0])[0]
    mask = (torch.arange(5)[:, None] < lengths)[..., None]
    assert torch.allclose(ours(sequences, reversal(lengths, 5)) * mask, expected, atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"inputs": "words"},
        {"inputs": "characters"},
        {"combine": "concatenate"},
        {"pretrained_size": 5},
        {"num_layers": 3},
        {"word_attention": False},
        {"tasks": ["category"]},
        {"buckets": 50},
        {"buckets": 50, "weighs_words": True},
    ],
    ids=str,
)
def test_every_variant_uses_all_its_weights_and_folds_without_change(options, tmp_path):
    kind = EmojiFastText if "buckets" in options else EmojiBiLSTM
    model = built(kind, kind.config_class, **options)
    if model.config.to_dict().get("weighs_words"):
        torch.nn.init.normal_(model.word_encoder.importance.weight)
    inputs = VOCABULARY.tokenizer()(["pizza tonight once", "", "a night"], padding=True, return_tensors="pt")
    before = model(**inputs, labels=torch.tensor([0, 1, 2]))
    before.loss.backward()
    assert all(weights.grad is not None for weights in model.parameters())
    assert ("logits" in before) == ("emoji" in model.config.tasks)
    model.word_encoder.fold()
    model.save_pretrained(tmp_path)
    assert torch.allclose(type(model).from_pretrained(tmp_path)(**inputs).embedding, before.embedding, atol=1e-6)
