"""The demo's other tabs, on a phone's screen."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pillow_heif
import pytest
from playwright.sync_api import expect

from tests.samples import posts, square, write_jsonl


@pytest.fixture
def tab(page, url):
    def opened(name):
        page.goto(url)
        page.get_by_role("tab", name=name).click()

    return opened


def upload(page, box, path):
    if (clear := page.locator(box).get_by_role("button", name="Clear")).count():
        clear.click()
    page.locator(f"{box} input[type=file]").set_input_files(path)
    expect(page.locator(f"{box} a[download]")).to_be_visible()


def test_the_explanation_shows_text_as_typed(page, tab):
    tab("Type")
    page.locator("#message").fill(typed := "<img src=x> **bold** ${1+1} {{value}} congrtas my friend")
    expect(page.locator("#attention")).to_have_text(typed)
    expect(page.locator("#details")).to_contain_text("It read “congrtas” as “congrats”")


def test_explore(page, tab):
    tab("Explore")
    answer = page.locator("#answer")
    page.locator("#asked").fill("❤️🍕")
    expect(answer).to_contain_text(re.compile("🍕 pizza.*Food & Drink.*food-prepared.*Cluster"))
    page.locator("#asked").fill("giraffe")
    expect(answer).to_contain_text("🦒 giraffe")
    for emoji in "🦒😂":
        page.locator(f'.clusters [data-emoji="{emoji}"]').click()
        expect(answer.locator("h3")).to_be_in_viewport()
    expect(page.locator(".map .marked")).to_have_text("😂")
    answer.get_by_role("button", name="🤣").click()
    expect(answer.locator("h3")).to_contain_text("🤣")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".map button").first.bounding_box()["width"] > 32


def test_photo(page, tab, tmp_path):
    tab("Photo")
    answers, caption = page.locator("#answers"), page.get_by_label("Caption")
    caption.fill("so green")
    caption.blur()
    expect(answers).to_contain_text("From the caption")
    pillow_heif.from_pillow(square("blue", 20, 20)).save(tmp_path / "IMG_0002.HEIC")
    square("blue", 20, 20).save(tmp_path / "sea.tiff")
    (tmp_path / "notes.jpg").write_text("not a photo")
    for name, shown in (
        ("IMG_0002.HEIC", "From both"),
        ("notes.jpg", "Cannot read this file"),
        ("sea.tiff", "From both"),
    ):
        upload(page, "#photo", tmp_path / name)
        expect(answers).to_contain_text(shown)
    assert answers.bounding_box()["y"] < 900
    for emoji in "🍎🌳":
        page.get_by_role("radio", name=emoji).click()
    expect(page.locator("#activation")).to_contain_text("photo says 🌳")
    expect(page.get_by_role("radio", name="🌳")).to_be_checked()
    caption.fill("")
    caption.blur()
    expect(answers).not_to_contain_text("From the caption")


def test_scoring(page, tab, tmp_path):
    tab("Score a file")
    status, start = page.locator("#status"), page.get_by_role("button", name="Score", exact=True)
    table = "id;Message\n007;café pizza\n2;@bob hi\n"
    files = {
        "a.csv": table.encode("cp1252"),
        "b.zip": b"PK",
        "c.xlsx": table.encode(),
        "d.csv": table.encode("utf-8-sig"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for name, advice in (("b.zip", "unpack it"), ("c.xlsx", "name it .csv"), ("a.csv", "Encoding box")):
        upload(page, "#posts", tmp_path / name)
        expect(status).to_contain_text(advice)
    page.get_by_label("Encoding").click()
    page.get_by_role("option", name="Windows").click()
    expect(page.get_by_label("Text column")).to_have_value("Message")
    upload(page, "#posts", tmp_path / "d.csv")
    expect(page.get_by_label("Encoding")).to_have_value("UTF-8")
    expect(page.get_by_label("Text column")).to_have_value("Message")
    start.dblclick()
    expect(status).to_contain_text(re.compile("Read 2 rows and wrote 2.*café pizza.*🍕"))
    with page.expect_download() as download:
        page.locator("#scored a[download]").click()
    assert pd.read_excel(download.value.path(), dtype=str).iloc[:, :2].values.tolist() == [
        ["007", "café pizza"],
        ["2", "@bob hi"],
    ]

    for box in ("#scored", "#posts"):  # as the server does after 15 minutes
        link = page.locator(f"{box} a[download]").get_attribute("href")
        shutil.rmtree(Path(unquote(link.partition("file=")[2])).parent, ignore_errors=True)
    expect(status).to_contain_text("expired; upload it again")
    expect(page.locator("#scored a[download]")).to_have_count(0)


def test_a_long_job_shows_progress_starves_nobody_and_can_be_cancelled(page, tab, browser, url, tmp_path):
    other = browser.new_page()
    other.goto(url)
    other.get_by_role("tab", name="Score a file").click()
    upload(other, "#posts", write_jsonl(tmp_path / "one.jsonl", posts(1)))
    tab("Score a file")
    upload(page, "#posts", write_jsonl(tmp_path / "many.jsonl", posts(200_000)))
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.locator("#scored")).to_contain_text(re.compile(r"Scoring - [1-9]"))
    other.get_by_role("button", name="Score", exact=True).click()
    expect(other.locator("#status")).to_contain_text("Read 1 row and")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_contain_text("Cancelled")
    other.close()


def test_choosing_the_multilingual_model(page, tab):
    tab("Type")
    page.locator("#message").fill("вчера мы видели жирафа")
    expect(page.locator(".note")).to_contain_text("emoji-multilingual")
    page.locator("#model").select_option("emoji-multilingual")
    expect(page.locator(".keys")).to_contain_text("🦒")
