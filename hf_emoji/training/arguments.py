"""The settings of a training run."""

from dataclasses import dataclass

from ..inference.options import LEVELS
from ..settings import check_settings, setting

ARCHITECTURES = ("bilstm", "fasttext", "image", "fusion")


@dataclass(frozen=True)
class TrainingSettings:
    """Settings left at None follow from the architecture and the size of the data."""

    arch: str = setting("bilstm", "the architecture; --from brings its own", choices=ARCHITECTURES)
    start: str | None = setting(None, "fine-tune this model on the data set's labels", flag="--from")
    tasks: tuple[str, ...] = setting(LEVELS, "the heads to train", choices=LEVELS)
    all_posts: bool = setting(
        False, "text models: learn from every training-side post, with several emojis as soft labels"
    )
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
    vectors: str = setting(
        "start",
        "bilstm: start from the data set's skip-gram vectors, join them frozen, or use none",
        choices=("start", "join", "none"),
    )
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


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    head_rate: float = 1  # new heads on a pretrained network learn this many times faster


def schedule_for(settings: TrainingSettings, arch: str, posts: int) -> Schedule:
    """Small data gets small batches and more passes, so that there are enough steps."""
    size = sum(posts >= threshold for threshold in (500, 10_000, 100_000, 500_000))
    if arch == "image":
        schedule = Schedule((20, 15, 8, 5, 3)[size], 32, 1e-4, 0.01, head_rate=10)
    elif arch == "fusion":
        schedule = Schedule((40, 20, 10, 6, 4)[size], (16, 64, 128, 256, 256)[size], 1e-3, 0.1)
    elif arch == "fasttext":
        schedule = Schedule((15, 5, 2, 3, 2)[size], (16, 32, 256, 512, 512)[size], 0.8, 0.0)
    elif settings.start:
        schedule = Schedule((15, 6, 4, 3, 2)[size], (16, 32, 64, 128, 256)[size], 1e-3, 0.01)
    else:
        schedule = Schedule((30, 6, 3, 3, 3)[size], (16, 32, 64, 128, 256)[size], 2.5e-3, 0.01)
    chosen = {name: value for name in vars(schedule) if (value := getattr(settings, name, None)) is not None}
    return Schedule(**vars(schedule) | chosen)
