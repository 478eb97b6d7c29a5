"""A build's report in words, and the data set card that holds it."""

from typing import Any

from huggingface_hub import DatasetCardData

from .stored import SPLITS


def summary(report: dict[str, Any]) -> list[str]:
    rules, labels = report["rules"], report["labels"]
    sizes = ", ".join(f"{count:,} {split}" for split, count in report["splits"].items())
    lines = [f"Read {report['rows']:,} rows from {len(report['sources'])} file(s)."]
    lines += [f"Left out {count:,}: {reason}." for reason, count in report["dropped"].items() if count]
    lines.append("The `all` configuration also holds posts that have several emojis, a rare one or few words.")
    if report["unknown_emojis"]:
        lines.append(f"Removed {report['unknown_emojis']:,} emoji sequence(s) that the table does not know.")
    lines.append(f"Kept {len(labels)} emojis in {len({label['cluster'] for label in labels})} clusters: {sizes}.")
    if len(labels) < rules["emojis"]:
        lines.append(f"{rules['emojis']} emojis were asked for; the posts support {len(labels)}.")
    if short := [
        f"{label['emoji']} {label['available']}" for label in labels if label["available"] < rules["per_emoji"]
    ]:
        shown = short if len(short) <= 12 else [*short[:6], "...", *short[-6:]]
        lines.append(f"{len(short)} emojis fell short of {rules['per_emoji']:,} posts: {', '.join(shown)}.")
    if report["users"] == 1:
        lines.append("All posts are by one author, so none of their words will be stored in vectors or models.")
    if report["split_by_user"]:
        lines.append(f"Each of the {report['users']:,} users stays in one split.")
    elif report["users"] and not rules["split_column"]:
        lines.append(f"Too few users ({report['users']:,}), or too uneven, to keep each in one split: split by post.")
    return lines


def dataset_card(name: str, report: dict[str, Any], digest: str) -> str:
    # `load_dataset` keys its cache on these entries, not on the files: without the digest, a rebuild would give the
    # old rows.
    configs = [
        {
            "config_name": config,
            "description": f"Contents {digest}",
            "data_files": [{"split": split, "path": f"{folder}/{split}-*"} for split in SPLITS],
        }
        for config, folder in (("default", "data"), ("all", "all"))
    ]
    metadata = DatasetCardData(
        pretty_name=name, task_categories=["text-classification"], tags=["emoji", "hf-emoji"], configs=configs
    )
    image = ", `image`" if report["has_photos"] else ""
    facts = "\n".join(f"- {line}" for line in summary(report))
    return f"""---
{metadata.to_yaml()}
---
# {name}

Posts labelled with the emoji that their authors used, built by `hf-emoji build`. Links, handles and emojis are removed
from the text. The posts are not filtered for content and may hold personal information.

| Configuration | Rows | Columns |
|---|---|---|
| `default` | Balanced single-emoji posts | `text`, `emoji`, `category`, `subcategory`, `cluster`{image} |
| `all` | Every post with an emoji, on the same sides of the split | `text`, `emojis`, `source`, `author` |

`vectors.safetensors` holds skip-gram vectors from the training side; `build.json` holds the rules and counts.

## The build

{facts}

## Origin and terms

{report["rules"]["terms"]}
"""
