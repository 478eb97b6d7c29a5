"""A model's card, filled from the record of its run."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from .data.stored import StoredData
from .runtime.folder import has_photo_side, read_config

TEMPLATE = Path(__file__).with_name("model_card.jinja")
RECORD_FILE = "training.json"


def describe_data(data: StoredData) -> dict[str, Any]:
    report = data.report
    facts = {key: report[key] for key in ("splits", "split_by_user")}
    return {"name": data.name, "terms": report["rules"]["terms"], **facts}


def model_card(folder: Path, name: str, record: dict[str, Any]) -> str:
    """`name` is what the usage example loads: a folder, a Hub id or a shipped name."""
    config = read_config(folder)
    with_photos = has_photo_side(folder)
    # The stock pipeline that runs the model. None runs one that reads only photos.
    task = "other" if with_photos and "text" not in config else "text-classification"
    bases = [record["settings"].get(name) for name in ("start", "text_model", "image_model", "backbone")]
    result = partial(EvalResult, task, "emoji-posts", record["data"]["name"])
    results = [
        result(metric, round(float(value), 2), metric_name=f"{level} {metric}", dataset_split=split)
        for split, levels in record["results"].items()
        for level, metrics in levels.items()
        for metric, value in metrics.items()
    ]
    results += [
        EvalResult(task, data_set.lower().replace(" ", "-"), data_set, metric, round(value, 2))
        for data_set, metrics in record.get("other_results", {}).items()
        for metric, value in metrics.items()
    ]
    known = {
        "base_model": [base for base in bases if base and "/" in base] or None,
        "language": config.get("languages"),
    }
    metadata = ModelCardData(
        model_name=name.rpartition("/")[2],
        library_name="transformers",
        pipeline_tag=task,
        tags=["emoji", "hf-emoji"],
        eval_results=results or None,
        **known | record.get("metadata", {}),
    )
    facts: dict[str, Any] = {"name": name, "record": record, "config": config, "with_photos": with_photos}
    card = ModelCard.from_template(metadata, template_str=TEMPLATE.read_text("utf-8"), **facts)
    return str(card).rstrip() + "\n"


def write_card(folder: Path, name: str, record: dict[str, Any]) -> None:
    (folder / RECORD_FILE).write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")
    (folder / "README.md").write_text(model_card(folder, name, record), "utf-8")
