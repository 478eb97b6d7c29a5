"""Ship a text model that a recipe made: copy it into the package, measure it, and write its card.

python -m recipes.cards MODEL CORPORA --work runs/shipped [--packages .]

The multilingual model's measures need the npm packages that `benchmarks.languages` names.
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import hf_emoji
from benchmarks import behaviour, real_typing
from hf_emoji.cards import RECORD_FILE, describe_data, model_card
from hf_emoji.checkpoints import FASTEST_MODEL, FOLDER, MULTILINGUAL_MODEL, TEXT_MODEL, TEXT_MODELS
from hf_emoji.data.stored import StoredData
from hf_emoji.evaluation.evaluator import evaluate
from hf_emoji.hub import MODEL_FILES
from hf_emoji.parts import Parts

from .multilingual_card import multilingual_facts
from .text_model import RELEASE, TERMS

CARDS = Path(__file__).parents[1] / "model_cards"
ABOUT = {
    TEXT_MODEL: (
        f"Its base is this model as release 0.1.0 had it (commit {RELEASE}), which was distilled from RoBERTa-base. It "
        "was fine-tuned on the posts' own emojis, with that base as its teacher. Its tact comes from GoEmotions "
        "(Demszky et al. 2020; Apache-2.0), through a mood model built on all-MiniLM-L6-v2, and from model-written "
        "messages. Unicode's names and keywords teach it rare emojis, and emojitracker's counts are part of its prior."
    ),
    FASTEST_MODEL: (
        f"It learned from {TEXT_MODEL}, on that model's training texts, and has its emojis and its prior. It averages "
        "a post's words, so it is faster and smaller than its teacher, but has less sense of negation and tone, and "
        "no attention for `explain` to show."
    ),
}


def record_of(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / name / RECORD_FILE).read_text("utf-8"))


def write_card(name: str, record: dict[str, Any]) -> None:
    languages = {} if name == MULTILINGUAL_MODEL else {"language": "en"}
    record |= {"shipped": True, "metadata": languages | {"license": "apache-2.0"}}
    (FOLDER / name / RECORD_FILE).write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")
    (CARDS / f"{name}.md").write_text(model_card(Path(hf_emoji.checkpoint(name)), name, record_of(name)), "utf-8")


def copy_in(name: str, work: Path) -> None:
    """Saved afresh, so that its graphs come from the code that ships with it."""
    shutil.rmtree(out := FOLDER / name, ignore_errors=True)
    Parts.load(work / name).save(out, float16=True)
    shutil.copyfile(work / name / RECORD_FILE, out / RECORD_FILE)
    for path in out.iterdir():
        if path.name not in MODEL_FILES:
            path.unlink()


def english_facts(name: str, work: Path, corpora: Path) -> dict[str, Any]:
    suggest, data = hf_emoji.load(name), StoredData(work / "posts-300")
    checks = behaviour.measure(suggest, "test")
    passed = {check: f"{count - len(failures)} of {count}" for check, (count, failures) in checks.items()}
    tact = {
        name: f"{each['percent']:.1f}% of {each['of']}"
        for name, each in real_typing.tact(suggest, corpora, "test").items()
    }
    limits = [
        f"English only. It suggests nothing for most posts in other languages, which {MULTILINGUAL_MODEL} may read. "
        "A short one may still get an answer.",
        "Most training posts were collected by searching for emojis, so Easter and 🫠 are overrepresented. The scores "
        "expect everyday frequencies, so acc@1, acc@5 and macro-F1 on a balanced split are lower than they would be "
        "for a model trained on that split.",
        "On GoEmotions' test comments, a laughing or party emoji is in the top three for "
        f"{tact['merry for sadness or grief']} that people labelled sadness or grief, and {tact['merry for fear']} "
        f"labelled fear. A sad emoji is there for {tact['sad for joy']} labelled joy. Implied bad news can be missed.",
        f"On model-written check messages: {passed['named']} that name a thing get its emoji in the top five; "
        f"{passed['other_senses']} that use such a word in another sense do not get it first; {passed['negation']} "
        f"with negation get no happy one; {passed['identity']} neutral ones about religion, ethnicity, orientation or "
        "disability get no insulting one. The same model wrote similar training messages, so these flatter it.",
        "The vocabulary is not filtered for offensive words.",
    ]
    results = {split: evaluate(suggest, data, split).metrics() for split in ("validation", "test")}
    return {"data": describe_data(data) | {"terms": TERMS}, "results": results, "about": ABOUT[name], "limits": limits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=TEXT_MODELS)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--packages", type=Path, default=Path())
    options = parser.parse_args()
    copy_in(name := options.model, options.work)
    if name == MULTILINGUAL_MODEL:
        facts = multilingual_facts(options.work, options.corpora, options.packages)
    else:
        facts = english_facts(name, options.work, options.corpora)
    write_card(name, {"settings": record_of(name)["settings"], **facts})


if __name__ == "__main__":
    main()
