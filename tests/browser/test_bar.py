"""The message box and its keys, in both Spaces, each inside a frame of another site as on the Hub."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import served


@pytest.fixture(params=["site", "url"], ids=["static", "gradio"])
def space(request, page, tmp_path):
    frame = f'<iframe src="{request.getfixturevalue(request.param)}" style="width:100%;height:760px"></iframe>'
    (tmp_path / "index.html").write_text(frame)
    with served(tmp_path) as host:
        page.goto(host.replace("127.0.0.1", "localhost"))
        expect(page.frame_locator("iframe").locator(".note")).to_contain_text("Type a message")
        yield page.frame_locator("iframe")


def test_a_pick_adds_to_the_message_and_can_be_undone(page, space):
    box = space.locator("#message")
    expect(box).to_have_value("")
    box.press_sequentially("tennis at six")
    page.keyboard.press("ControlOrMeta+A")
    space.locator("h1").click()
    space.get_by_role("button", name="tennis", exact=True).click()
    page.keyboard.type("!")
    expect(box).to_have_value("tennis at six🎾!")
    while "🎾" in box.input_value():
        page.keyboard.press("ControlOrMeta+Z")
    expect(box).to_have_value("tennis at six")
    space.get_by_role("button", name="Copy").click()
    page.keyboard.press("ControlOrMeta+V")
    expect(box).to_have_value("tennis at six" * 2)


def test_search_history_silence_and_a_reload(page, space):
    box, first = space.locator("#message"), space.locator(".keys button").first
    space.get_by_label("Skin tone").select_option("dark")
    for _ in range(3):
        box.fill("well :vulcan")
        expect(first).to_have_text("🖖🏿")
        first.click()
        expect(box).to_have_value("well 🖖🏿")
    box.fill("see you soon")
    with page.frames[1].expect_navigation():
        page.frames[1].evaluate("setTimeout(() => location.reload())")
    expect(box).to_have_value("see you soon")
    expect(space.locator(".keys")).to_contain_text("🖖🏿")
    space.get_by_role("button", name="Forget my picks").click()
    expect(space.locator(".keys")).not_to_contain_text("🖖")
    box.fill("meine Oma ist gestern gestorben")
    expect(space.locator(".note")).to_contain_text("cannot read")
