"""The character and word attention BiLSTM of "Multi-task Emoji Learning"."""

from typing import Any

import torch
from torch import Tensor, nn

from .configuration import EmojiBiLSTMConfig
from .layers import BiLSTM, FeatureAttention, FinalStates, WordAttention, reversal
from .layout import PADDING
from .words import EmojiWordModel, WordEncoder


class FusedWords(WordEncoder):
    """A word's vector from its embedding and its characters. Its number is the embedding's weight."""

    def __init__(self, config: EmojiBiLSTMConfig) -> None:
        concatenates = config.inputs == "both" and config.combine == "concatenate"
        super().__init__(config, config.word_size * (2 if concatenates else 1))
        self.config: EmojiBiLSTMConfig
        if config.inputs != "characters":
            self.words = nn.Embedding(self.rows, config.word_size)
            nn.init.normal_(self.words.weight, std=0.1)
            if config.pretrained_size:
                self.pretrained = nn.Embedding(self.rows, config.pretrained_size)
                self.join = nn.Linear(config.word_size + config.pretrained_size, config.word_size)
        if config.inputs != "words":
            self.characters = nn.Embedding(config.layout.first_word, config.character_size)
            self.character_lstm = BiLSTM(config.character_size, config.character_hidden_size)
            self.character_ends = FinalStates(config.character_hidden_size, config.word_size)
        if config.inputs == "both" and not concatenates:
            self.attention = FeatureAttention(config.word_size)

    def _from_word(self, ids: Tensor) -> Tensor:
        if self.config.pretrained_size:
            return self.join(torch.cat([self.words(ids), self.pretrained(ids)], dim=1))
        return self.words(ids)

    def _read(self, spellings: Tensor, lengths: Tensor) -> Tensor:
        reverse = reversal(lengths, spellings.shape[1])
        return self.character_ends(self.character_lstm(self.characters(spellings.t()), reverse), reverse)

    def from_characters(self, spellings: Tensor) -> Tensor:
        lengths = (spellings != PADDING).sum(1).clamp(min=1)
        if self.config.folded:
            return self._read(spellings, lengths)
        # Training reads every word. Most are short, and need not be padded like the longest.
        order = lengths.argsort()
        groups = order.split(len(order) * 4 // 5 + 1)
        return torch.cat([self._read(spellings[at, : lengths[at[-1]]], lengths[at]) for at in groups])[order.argsort()]

    def encode(self, ids: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        if self.config.inputs == "words":
            return self._from_word(ids), torch.ones_like(ids).float()
        if self.config.inputs == "characters":
            return self.from_characters(spellings), torch.zeros_like(ids).float()
        word, characters = self._from_word(ids), self.from_characters(spellings)
        if self.config.combine == "concatenate":
            return torch.cat([word, characters], dim=1), torch.ones_like(ids).float() / 2
        return self.attention(word, characters)


class EmojiBiLSTM(EmojiWordModel):
    config_class = EmojiBiLSTMConfig
    faster_in_int8 = True

    def __init__(self, config: EmojiBiLSTMConfig) -> None:
        super().__init__(config)
        self.attends = config.word_attention
        self.word_encoder = FusedWords(config)
        self.word_dropout = nn.Dropout(config.word_dropout)
        widths = [self.word_encoder.width] + [2 * config.hidden_size] * config.num_layers
        self.layers = nn.ModuleList(BiLSTM(width, config.hidden_size) for width in widths[:-1])
        if config.word_attention:
            # Attention sees the word vectors and every layer, so one telling word reaches the heads directly.
            self.attention = WordAttention(sum(widths), config.attention_size)
        else:
            self.ends = FinalStates(config.hidden_size, widths[-1])
        self.add_heads(sum(widths) if config.word_attention else widths[-1])

    def encode(self, **inputs: Any) -> dict[str, Any]:
        words = self.read_words(inputs["input_ids"], inputs["attention_mask"])
        vectors, gates = self.word_encoder(words)
        reverse = reversal(words.lengths, vectors.shape[0])
        states = [self.word_dropout(vectors)]
        for layer in self.layers:
            states.append(layer(states[-1], reverse))
        encoded: dict[str, Any] = {
            "feature_attention": (torch.stack([gates, 1 - gates], dim=2) * words.mask[..., None]).transpose(0, 1),
            "word_ids": (words.ids[words.places] * words.mask).t(),
            "hidden_states": tuple(state.transpose(0, 1) for state in states),
        }
        if self.config.word_attention:
            encoded["embedding"], encoded["word_attention"] = self.attention(torch.cat(states, dim=2), words.mask)
        else:
            encoded["embedding"] = self.ends(states[-1], reverse)
        return encoded | self.guarded(words.kinds[words.places], words.mask)
