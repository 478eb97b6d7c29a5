"""The settings of a training run."""

from dataclasses import dataclass

from ..errors import UserError
from ..models.labels import TASKS
from ..runtime.search_index import language_of
from ..settings import check_settings, setting

ARCHITECTURE_NAMES = ("bilstm", "fasttext", "encoder", "image", "fusion")


@dataclass(frozen=True)
class TrainingSettings:
    """Settings left at None follow from the architecture and the size of the data."""

    arch: str = setting("bilstm", "the architecture; --from brings its own", choices=ARCHITECTURE_NAMES)
    start: str | None = setting(None, "fine-tune this model, which keeps its emojis and what it knows", flag="--from")
    only_data_emojis: bool = setting(False, "with --from: keep only the data set's emojis, as benchmarks need")
    teacher: str | None = setting(None, "a model whose answers to learn as well (default: the one of --from)")
    unlabelled: tuple[str, ...] = setting((), "files of more texts for the teacher to answer")
    translation_teacher: str | None = setting(
        None, "a model to answer those texts' `translation` (default: the teacher)"
    )
    by_source: bool = setting(False, "with a teacher: take out how each input file was sampled")
    tactful: bool = setting(False, "with a teacher: learn no laughing or party emoji for posts that it finds gloomy")
    label_weight: float = setting(3.0, "how much the real labels count beside a teacher", least=0)
    soften: float = setting(0.0, "the share of each real label that the teacher's answer replaces", least=0, most=1)
    prior: str | None = setting(None, "a table of emoji and count: the frequencies that the scores should expect")
    tasks: tuple[str, ...] = setting(TASKS, "the heads to train", choices=TASKS)
    all_posts: bool = setting(False, "text models: also learn from posts that are not in the balanced split")
    epochs: int | None = setting(None, "at most this many passes", least=1)
    batch_size: int | None = setting(None, "posts per step and process", least=1)
    learning_rate: float | None = setting(None, "the peak of the schedule", least=0)
    weight_decay: float | None = setting(None, "decoupled, on all weights and biases", least=0)
    dropout: float | None = setting(None, "before the heads", least=0, most=0.95)
    patience: int = setting(3, "stop after this many epochs without a better validation score", least=1)
    seed: int = setting(0, "for starting weights, order and dropout", least=0)
    cpu: bool = setting(False, "train on the CPU even if there is a GPU")
    float16: bool = setting(False, "store the weights in half precision, at half the size")

    slips: float = setting(0.3, "text models: the share of posts that are mistyped or cut short", least=0, most=1)
    lookup_words: int = setting(30_000, "bilstm, fasttext: how many words to recognise when misspelled", least=0)
    foreign: tuple[str, ...] = setting((), "text models: files of posts in other languages, to learn silence on")
    languages: tuple[str, ...] = setting((), "text models: the codes of its languages, for its search and its card")
    max_words: int = setting(50_000, "text models: the size of the vocabulary, or how much --from adds", least=0)
    word_size: int | None = setting(None, "text models: the width of word vectors", least=1)
    drop_ngrams: bool = setting(False, "fasttext: store only the known words' vectors, at a fraction of the size")
    weigh_words: bool = setting(False, "fasttext: learn how much each word counts, so that none drowns in a long post")
    pieces_of: str | None = setting(None, "bilstm: read this encoder model's sub-word pieces, not words")
    vectors: str = setting("start", "bilstm: how to use the skip-gram vectors", choices=("start", "join", "none"))
    inputs: str = setting("both", "bilstm: what makes a word's vector", choices=("both", "words", "characters"))
    combine: str = setting("attention", "bilstm: how words and characters meet", choices=("attention", "concatenate"))
    layers: int = setting(2, "bilstm: stacked word BiLSTMs", least=1)
    hidden_size: int = setting(128, "bilstm: the width of each direction", least=1)
    no_word_attention: bool = setting(False, "bilstm: use the final states instead")

    backbone: str | None = setting(None, "image: a timm model (resnet101); encoder: a Hub id (FacebookAI/roberta-base)")
    frozen_layers: int = setting(0, "encoder: keep the embeddings and this many lower layers as they are", least=0)
    random_backbone: bool = setting(False, "image: download no pretrained weights")
    image_size: int | None = setting(None, "image: the side in pixels, if not the backbone's own", least=16)

    text_arch: str = setting("fasttext", "fusion: the text side to train", choices=("fasttext", "bilstm"))
    text_model: str | None = setting(None, "fusion: an already trained text side")
    image_model: str | None = setting(None, "fusion: an already trained image side")

    def __post_init__(self) -> None:
        check_settings(self)
        for name in ("unlabelled", "translation_teacher", "by_source", "tactful", "soften"):
            if getattr(self, name) and not (self.teacher or (self.start and not self.only_data_emojis)):
                raise UserError(f"--{name.replace('_', '-')} needs a --teacher")
        object.__setattr__(self, "languages", tuple(map(language_of, self.languages)))
        if self.pieces_of and (self.arch != "bilstm" or self.start):
            raise UserError("--pieces-of is for a new bilstm, so it takes no other --arch and no --from")
