"""Make emoji-bilstm-en: build the data, fine-tune a teacher, write the lessons, distil, polish.

python -m recipes.text_model POSTS --tweeteval TWEETEVAL/emoji --work runs/shipped

Finished stages are kept in the work folder, and training resumes, so the command can be run again after a crash.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from safetensors.torch import save_file

from hf_emoji.cards import RECORD_FILE, describe_data
from hf_emoji.cli.arguments import add_settings, settings_from
from hf_emoji.data.rules import BuildRules
from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.graph import write_graph
from hf_emoji.pipeline import EmojiPipeline
from hf_emoji.runtime.folder import GRAPH_FILE

from .cards import TERMS
from .corpus import Corpus
from .lessons import write_lessons
from .polish import PolishSettings, polished
from .student import StudentSettings, trained_student
from .teacher import trained_teacher

STAGES = ("lessons", "teacher", "answers", "student", "polish")


def built(posts: Path, tweeteval: Path, out: Path) -> StoredData:
    if not out.exists():
        from hf_emoji.data.build import build_dataset  # a machine that only trains needs no gensim

        held_out = tuple(str(tweeteval / f"{split}_text.txt") for split in ("val", "test"))
        build_dataset([posts], out, BuildRules(exclude=held_out, terms=TERMS))
    return StoredData(out)


def write_answers(corpus: Corpus, options: argparse.Namespace) -> None:
    teacher = trained_teacher(corpus, options.teacher, options.work, options.teacher_epochs)
    features = teacher.features(pq.read_table(options.work / "lessons.parquet")["text"].to_pylist())
    answers = {"features": features, **teacher.heads["emoji"].state_dict()}
    save_file({name: tensor.cpu() for name, tensor in answers.items()}, options.work / "answers.partial")
    (options.work / "answers.partial").rename(options.work / "answers.safetensors")


def save(pipeline: EmojiPipeline, corpus: Corpus, out: Path, settings: dict[str, Any]) -> None:
    """Weights are stored in half precision, and the config has them loaded in full."""
    model = pipeline.model.half().float()
    results = evaluate(pipeline, corpus.data, "validation").metrics()
    print(f"{out.name}, validation:", results["emoji"])
    out.mkdir(exist_ok=True)
    save_file(
        {name: tensor.half().cpu() for name, tensor in model.state_dict().items()},
        out / "model.safetensors",
        {"format": "pt"},
    )
    (out / "model.safetensors").chmod(0o644)
    write_graph(model, out / GRAPH_FILE, with_weights=False)
    pipeline.tokenizer.save_pretrained(out)
    pipeline.splitter.save(str(out / "tokenizer.json"), pretty=False)
    config = model.config.to_diff_dict() | {"dtype": "float32", "architectures": [type(model).__name__]}
    (out / "config.json").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
    record = {
        "data": describe_data(corpus.data),
        "settings": settings,
        "results": {"validation": results},
    }
    (out / RECORD_FILE).write_text(json.dumps(record, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--tweeteval", type=Path, required=True, help="its validation and test tweets are kept out")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--name", default="emoji-bilstm-en", help="the model's folder inside the work folder")
    parser.add_argument("--only", choices=STAGES, help="run one stage; the first two can run side by side")
    parser.add_argument("--teacher", default="FacebookAI/roberta-base")
    parser.add_argument("--teacher-epochs", type=int, default=3)
    parser.add_argument("--most-posts", type=int, help="for a quick trial")
    add_settings(parser, StudentSettings)
    add_settings(parser, PolishSettings)
    options = parser.parse_args()

    corpus = Corpus(built(options.posts, options.tweeteval, options.work / "posts-300"), options.most_posts)
    stages = [options.only] if options.only else STAGES
    if "lessons" in stages and not (options.work / "lessons.parquet").exists():
        write_lessons(corpus, options.work)
    if options.only == "teacher":  # otherwise the answers train it
        trained_teacher(corpus, options.teacher, options.work, options.teacher_epochs)
    if "answers" in stages and not (options.work / "answers.safetensors").exists():
        write_answers(corpus, options)
    student, settings = options.work / f"{options.name}-student", settings_from(options, StudentSettings)
    if "student" in stages and not (student / RECORD_FILE).exists():
        pipeline = trained_student(corpus, options.work, options.work / f"{options.name}-training", settings)
        teacher = {"teacher": options.teacher, "teacher_epochs": options.teacher_epochs}
        save(pipeline, corpus, student, teacher | asdict(settings))
    if "polish" in stages:
        earlier, last = (
            json.loads((student / RECORD_FILE).read_text())["settings"],
            settings_from(options, PolishSettings),
        )
        pipeline = polished(corpus, student, last, naming=not earlier["no_naming"])
        save(pipeline, corpus, options.work / options.name, earlier | asdict(last))


if __name__ == "__main__":
    main()
