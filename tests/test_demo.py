from concurrent.futures import ThreadPoolExecutor

import httpx
from gradio_client import Client

THINGS = (
    "pizza giraffe tennis taco guitar rocket penguin cactus sushi violin turtle rainbow popcorn "
    "volcano basketball avocado dolphin piano snowman bicycle"
)


def test_twenty_clients_each_get_their_own_answers(url, suggest):
    def visit(thing):
        client = Client(url, verbose=False)
        for number in range(10):
            answer = client.predict(text := f"{thing} number {number}", api_name="/suggest")
            assert f">{thing}<" in answer["details"] and f">{number}<" in answer["details"]
            assert answer["found"][:5] == suggest(text)

    with ThreadPoolExecutor(20) as threads:
        list(threads.map(visit, THINGS.split()))


def test_other_files_are_not_served(url, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    assert {httpx.get(f"{url}gradio_api/file={path}").status_code for path in (secret, "pyproject.toml")} == {403}


def test_the_upload_limit(url):
    def upload(megabytes):
        return httpx.post(f"{url}gradio_api/upload", files={"files": ("a.csv", bytes(megabytes << 20))}, timeout=60)

    assert [upload(megabytes).status_code for megabytes in (1, 101)] == [200, 413]
