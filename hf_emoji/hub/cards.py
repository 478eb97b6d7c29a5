"""A model's card, filled from the record of its run."""

import json
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..data.stored import StoredData
from ..loading import PHOTO_TYPES, read_config

TEMPLATE = Path(__file__).with_name("model_card.jinja")
RECORD_FILE = "training.json"
ARCHITECTURES = {
    "emoji-bilstm": "a character and word attention BiLSTM",
    "emoji-fasttext": "a FastText classifier",
    "emoji-image": "an image classifier",
    "emoji-fusion": "a fusion of a text model and an image model",
}


def describe_data(data: StoredData) -> dict[str, Any]:
    report = data.report
    return {
        "name": data.name,
        "terms": report["rules"]["terms"],
        **{key: report[key] for key in ("sources", "splits", "split_by_user")},
    }


def model_card(folder: Path, name: str, record: dict[str, Any]) -> str:
    """`name` is what the usage example loads: a folder, a Hub id or a shipped name."""
    config = read_config(folder)
    with_photos = config["model_type"] in PHOTO_TYPES
    task = "image-classification" if with_photos else "text-classification"
    results = [
        EvalResult(
            task,
            "emoji-posts",
            record["data"]["name"],
            metric,
            round(float(value), 2),
            metric_name=f"{level} {metric}",
            dataset_split=split,
        )
        for split, levels in record["results"].items()
        for level, metrics in levels.items()
        for metric, value in metrics.items()
    ]
    metadata = ModelCardData(
        model_name=name.rpartition("/")[2],
        library_name="transformers",
        pipeline_tag=task,
        tags=["emoji", "hf-emoji"],
        eval_results=results or None,
        **record.get("metadata", {}),
    )
    card = ModelCard.from_template(
        metadata,
        template_str=TEMPLATE.read_text("utf-8"),
        name=name,
        record=record,
        config=config,
        architecture=ARCHITECTURES[config["model_type"]],
        with_photos=with_photos,
        settings={key: value for key, value in record["settings"].items() if value is not None},
    )
    return str(card).rstrip() + "\n"


def write_card(folder: Path, name: str, record: dict[str, Any]) -> None:
    (folder / RECORD_FILE).write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")
    (folder / "README.md").write_text(model_card(folder, name, record), "utf-8")
