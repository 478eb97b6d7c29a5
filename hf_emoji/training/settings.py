"""The settings of a training run."""

from dataclasses import dataclass

from ..models.labels import TASKS
from ..settings import check_settings, setting


@dataclass(frozen=True)
class TrainingSettings:
    """Settings left at None follow from the architecture and the size of the data."""

    arch: str = setting("bilstm", "unless --from brings its own", choices=("bilstm", "fasttext", "image", "fusion"))
    start: str | None = setting(None, "fine-tune this model on the data set's labels", flag="--from")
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

    max_words: int = setting(50_000, "text models: the size of the vocabulary", least=0)
    word_size: int | None = setting(None, "text models: the width of word vectors", least=1)
    vectors: str = setting("start", "bilstm: how to use the skip-gram vectors", choices=("start", "join", "none"))
    inputs: str = setting("both", "bilstm: what makes a word's vector", choices=("both", "words", "characters"))
    combine: str = setting("attention", "bilstm: how words and characters meet", choices=("attention", "concatenate"))
    layers: int = setting(2, "bilstm: stacked word BiLSTMs", least=1)
    hidden_size: int = setting(128, "bilstm: the width of each direction", least=1)
    no_word_attention: bool = setting(False, "bilstm: use the final states instead")

    backbone: str = setting("resnet101", "image: a timm model, such as resnet50.a1_in1k")
    random_backbone: bool = setting(False, "image: download no pretrained weights")
    image_size: int | None = setting(None, "image: the side in pixels, if not the backbone's own", least=16)

    text_arch: str = setting("fasttext", "fusion: the text side to train", choices=("fasttext", "bilstm"))
    text_model: str | None = setting(None, "fusion: an already trained text side")
    image_model: str | None = setting(None, "fusion: an already trained image side")

    def __post_init__(self) -> None:
        check_settings(self)
