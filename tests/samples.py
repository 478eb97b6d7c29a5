"""Model-written posts and drawn photos, in which a word or a colour decides the emoji."""

import json
import random

from PIL import Image, ImageDraw

TOPICS = {"🍕": "pizza", "🐶": "puppy", "❤️": "love", "😂": "hilarious", "⚽": "football", "☀️": "sunshine"}
FILLERS = [
    "today",
    "really",
    "so",
    "my",
    "the",
    "with",
    "friends",
    "again",
    "tonight",
    "just",
    "what",
    "a",
    "some",
    "more",
    "this",
    "that",
    "weekend",
    "here",
    "there",
    "now",
]
COLOURS = {"🍎": "red", "🌊": "blue", "🌳": "green"}


def posts(count, seed=0, users=0):
    chance = random.Random(seed)
    for _ in range(count):
        emoji = chance.choice(list(TOPICS))
        words = [*chance.choices(FILLERS, k=chance.randint(3, 7)), TOPICS[emoji]]
        chance.shuffle(words)
        yield {"text": f"{' '.join(words)} {emoji}"} | ({"user": f"u{chance.randrange(users)}"} if users else {})


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def square(colour, x, y, grey=128):
    photo = Image.new("RGB", (128, 128), (grey,) * 3)
    ImageDraw.Draw(photo).rectangle((x, y, x + 40, y + 40), colour)
    return photo


def photo_folder(folder, count):
    chance, rows = random.Random(0), []
    for number in range(count):
        emoji = chance.choice(list(COLOURS))
        square(COLOURS[emoji], chance.randrange(88), chance.randrange(88), chance.randrange(100, 160)).save(
            folder / f"{number}.png"
        )
        hint = COLOURS[emoji] if chance.random() < 0.5 else "thing"
        rows.append({"file_name": f"{number}.png", "text": f"{' '.join(chance.choices(FILLERS, k=4))} {hint} {emoji}"})
    write_jsonl(folder / "metadata.jsonl", rows)
    return folder
