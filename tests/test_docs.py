import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import hf_emoji
from hf_emoji.cards import RECORD_FILE, model_card
from hf_emoji.checkpoints import TEXT_MODELS
from hf_emoji.cli import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_readme_shows_real_output(capsys):
    light, with_torch = blocks(ROOT / "README.md", "python")
    exec(light, {})
    assert capsys.readouterr().out == blocks(ROOT / "README.md", "text")[0]
    exec(with_torch, scope := {})
    assert scope["logits"].shape == (1, len(scope["suggest"].labels.emojis))


@pytest.mark.parametrize("name", TEXT_MODELS)
def test_a_text_models_card_is_current_and_runs(name, capsys):
    folder, card = Path(hf_emoji.checkpoint(name)), ROOT / "model_cards" / f"{name}.md"
    assert card.read_text("utf-8") == model_card(folder, card.stem, json.loads((folder / RECORD_FILE).read_bytes()))
    exec(blocks(card, "python")[0], {})
    assert "🍕" in capsys.readouterr().out


def test_the_photo_cards_example_runs(trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(hf_emoji, "checkpoint", {"emoji-fusion-en": str(trained("fusion"))}.get)  # spares the download
    shutil.copy(ROOT / "hf_emoji/demo/examples/cat.jpg", tmp_path / "photo.jpg")
    monkeypatch.chdir(tmp_path)
    exec(blocks(ROOT / "model_cards" / "emoji-fusion-en.md", "python")[0], {})
    assert "'score'" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_resolve(page):
    for block in blocks(page, "sh"):
        for command in re.findall(r"(?:hf-emoji|-m hf_emoji) (.*)", block.replace("\\\n", " ")):
            assert parse(shlex.split(command, comments=True)).run
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_the_readmes_table_agrees_with_the_measurements():
    table = [line.strip("|").split("|") for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "|" in line]
    names, _, accuracy, rate, single = ([cell.strip(" `") for cell in row[1:]] for row in table[:5])
    timed = {
        name.lower(): each
        for name, each in json.loads((ROOT / "benchmarks/results/predicting.json").read_bytes()).items()
    }
    assert rate == [f"{timed[name.lower()]['posts_per_second']:,.0f}" for name in names]
    assert single == [f"{timed[name.lower()]['median_ms']:.2f}" for name in names]
    for name, shown in zip(names[:2], accuracy, strict=False):
        results = json.loads((Path(hf_emoji.checkpoint(name)) / RECORD_FILE).read_bytes())["results"]
        assert shown == f"{results['test']['emoji']['per_label_acc@5']:.1f}"
