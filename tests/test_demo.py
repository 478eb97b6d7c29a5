import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pandas as pd
from gradio_client import Client
from playwright.sync_api import expect, sync_playwright

from tests.samples import square

THINGS = (
    "pizza giraffe tennis taco guitar rocket penguin cactus sushi violin turtle rainbow popcorn "
    "volcano basketball avocado dolphin piano snowman bicycle"
)


def test_in_a_browser(url, program, tmp_path):
    square("blue", 20, 20).save(tmp_path / "sea.png")
    (tmp_path / "posts.csv").write_text("Export\nid;Text\n007;pizza night\n2;=1+1\n")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        elsewhere = []
        page.route(
            lambda address: address.startswith("http") and not address.startswith(url),
            lambda route: (elsewhere.append(route.request.url), route.abort()),
        )
        page.goto(url)
        message, typed = page.locator("#message textarea"), "<img src=x> **bold** ${1+1} {{value}}"
        message.fill(typed)
        expect(page.locator("#attention")).to_have_text(typed)
        message.fill("")
        message.press_sequentially("tennis at six")
        page.locator("#keys button", has_text="🎾").click()
        expect(message).to_have_value("tennis at six🎾")

        page.get_by_role("tab", name="Photo").click()
        page.locator("#photo input[type=file]").set_input_files(tmp_path / "sea.png")
        expect(page.locator("#activation img")).to_be_visible()
        expect(page.get_by_role("radio", name="🌊")).to_be_checked()

        page.get_by_role("tab", name="Explore").click()
        page.locator('.keyboard [data-emoji="😂"]').click()
        expect(page.locator("#neighbours").get_by_role("textbox")).to_have_value(re.compile("^🤣"))

        page.get_by_role("tab", name="Score a file").click()
        page.locator("#posts input[type=file]").set_input_files(tmp_path / "posts.csv")
        expect(page.locator("#posts a[download]")).to_be_visible()
        page.get_by_role("button", name="Score", exact=True).click()
        with page.expect_download() as download:
            page.locator("#scored a[download]").click()
        scored = pd.read_csv(download.value.path(), dtype=str)
    assert scored.iloc[:, :2].values.tolist() == [["007", "pizza night"], ["2", "'=1+1"]] and scored["predictions"][
        0
    ].startswith("🍕")
    assert elsewhere == []


def test_twenty_clients_each_get_their_own_answers(url, suggest):
    def visit(thing):
        client = Client(url, verbose=False)
        for number in range(50):
            answer = client.predict(text := f"{thing} number {number}", api_name="/suggest")
            assert f">{thing}<" in answer[-4] and f">{number}<" in answer[-4]
            assert answer[-3]["label"].split()[0] == suggest(text)[0]["emoji"]

    with ThreadPoolExecutor(20) as threads:
        list(threads.map(visit, THINGS.split()))


def test_other_files_are_not_served(url, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    assert {httpx.get(f"{url}gradio_api/file={path}").status_code for path in (secret, "pyproject.toml")} == {403}


def test_the_upload_limit(url):
    def upload(megabytes):
        return httpx.post(f"{url}gradio_api/upload", files={"files": ("a.csv", bytes(megabytes << 20))}, timeout=60)

    assert [upload(megabytes).status_code for megabytes in (1, 101)] == [200, 413]
