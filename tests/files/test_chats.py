"""One small, model-written export of each app, in each of its variants."""

import json
import zipfile

import pytest

from hf_emoji import UserError
from hf_emoji.data.stored import SPLITS, StoredData
from hf_emoji.files.reader import PostReader
from tests.samples import posts


def meta(text):
    return text.encode().decode("latin-1")


def whatsapp_android(stamp):
    lines = [
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        'Ann changed the group name from "a" to "plans: 2024"',
        "Ann: *so* good 😂",
        "+44 7700 900123: first line\nnote: bring cake 🎂 <This message was edited>",
        "Ann: <Media omitted>",
        "Ann: This message was deleted",
        "Ann: IMG-20240301-WA0001.jpg (file attached)\nlook @\u2068Bo Berg\u2069 ```x = 1``` 👀",
        "Meta AI: happy to help 😊",
    ]
    return {"WhatsApp Chat with Ann.txt": "".join(f"{stamp} - {line}\n" for line in lines), "IMG-1.jpg": "photo"}


def whatsapp_iphone(stamp):
    lines = [
        f"[{stamp}] Plans: \u200eMessages and calls are end-to-end encrypted.",
        f"[{stamp}] Ann: _so_ good 😂",
        f"[{stamp}] \u202a+44 7700 900123\u202c: first line\nnote: bring cake 🎂 \u200e<This message was edited>",
        f"\u200e[{stamp}] Ann: \u200eBild weggelassen",
        f"\u200e[{stamp}] ~\u202fAnn: look 👀 \u200e<attached: 00000012-PHOTO.jpg>",
    ]
    return {"_chat.txt": "\r\n".join(lines)}


WHATSAPP = [("so good 😂", "Ann"), ("first line note: bring cake 🎂", "+44 7700 900123"), ("look 👀", "Ann")]
ANDROID_STAMPS = [
    "3/1/24, 7:00\u202fPM",
    "01/03/2024 19:00",
    "01.03.24, 19:00",
    "2024-03-01, 7:00 p. m.",
    "2024. 3. 1. 오후 7:00",
    "19:00, 01/03/2024",
    "١\u200f/٣\u200f/٢٠٢٤، ٧:٠٠ م",
]
IPHONE_STAMPS = ["3/1/24, 7:00:05\u202fPM", "01.03.24, 19:00:05", "12.3.2022 klo 14.08.18", "2024/3/1 19:00:05"]


def telegram(kind, *messages, number=1):
    return {
        "type": kind,
        "id": number,
        "messages": [{"type": "message", "from_id": "user1"} | each for each in messages],
    }


TELEGRAM_CHAT = telegram(
    "private_group",
    {
        "text": [
            "so ",
            {"type": "bold", "text": "good"},
            {"type": "link", "text": "a.com"},
            {"type": "code", "text": "x"},
            "😂",
        ]
    },
    {"type": "service", "text": ""},
    {"text": "news 📰", "forwarded_from": "A channel"},
    {"rich_message": {"blocks": [{"type": "paragraph", "text": {"type": "plain", "text": "shipped 🎉"}}]}},
)
TELEGRAM_ACCOUNT = {
    "about": "",
    "chats": {"list": [telegram("bot_chat", {"text": "parcel 📦", "from_id": "user9"}, number=9)]},
    "left_chats": {"list": [TELEGRAM_CHAT, telegram("private_group", {"text": "beep 🤖", "from_id": "user9"})]},
}
TELEGRAM = [("so good 😂", "user1"), ("shipped 🎉", "user1")]
SLACK_DAY = [
    {"type": "message", "ts": "1.0", "user": "U1"} | each
    for each in (
        {"text": "<@U2> pizza &amp; *chill* :egg: :+1::skin-tone-3: :custom: at 10:30:15"},
        {"text": "try `a[1:b:2]` in <https://a.com|the loop> :man-shrugging: :flag-ca: :simple_smile:"},
        {
            "text": "new :brand_new:",
            "blocks": [{"elements": [{"type": "emoji", "name": "brand_new", "unicode": "1faea"}]}],
        },
        {"text": "<@U1> has joined", "subtype": "channel_join"},
        {"text": "build passed :tada:", "bot_id": "B1"},
    )
]
SLACK = [("pizza & chill 🥚 👍 at 10:30:15", "U1"), ("try in the loop 🤷\u200d♂️ 🇨🇦 🙂", "U1"), ("new \U0001faea", "U1")]
ANN, BOT = {"id": "1", "name": "ann", "nickname": "Ann", "isBot": False}, {"id": "9", "name": "bot", "isBot": True}
DISCORD_CHANNEL = {
    "guild": {"id": "1"},
    "channel": {"id": "2"},
    "messages": [
        {
            "type": "Default",
            "author": ANN,
            "content": "@Bo Berg 🌟 **so** good :blobwave: 😂",
            "mentions": [{"nickname": "Bo Berg 🌟"}],
        },
        {"type": "Reply", "author": ANN, "content": "<@123> ||see|| <:pog:456> `x` [this](https://a.com) 👀"},
        {"type": "GuildMemberJoin", "author": ANN, "content": "Joined the server."},
        {"type": "Default", "author": BOT, "content": "level up 🎉"},
    ],
}
META_THREAD = {
    "participants": [{"name": meta("Zoë Ash")}, {"name": "Bo Berg"}],
    "messages": [
        {"sender_name": meta("Zoë Ash"), "content": meta(text)} | more
        for text, more in (
            ("@Bo Berg café time 😂", {}),
            ("Reacted 😂 to your message ", {}),
            ("Zoë set the quick reaction to 🍕.", {}),
            ("Zoë sent an attachment.", {"share": {"link": "https://a.com"}}),
            ("The call ended.", {"call_duration": 5}),
        )
    ],
}
ENCRYPTED_THREAD = {
    "participants": ["Zoë Ash", "Bo Berg"],
    "messages": [
        {"senderName": "Zoë Ash", "text": "café time 😂", "type": "text", "isUnsent": False},
        {"senderName": "Bo Berg", "text": "User unsent a message", "type": "placeholder", "isUnsent": True},
    ],
}
META = [("café time 😂", "Zoë Ash")]
EXPORTS = [
    *(("whatsapp", whatsapp_android(stamp), WHATSAPP) for stamp in ANDROID_STAMPS),
    *(("whatsapp", whatsapp_iphone(stamp), WHATSAPP) for stamp in IPHONE_STAMPS),
    ("telegram", {"result.json": TELEGRAM_CHAT}, TELEGRAM),
    ("telegram", {"DataExport/result.json": TELEGRAM_ACCOUNT}, TELEGRAM),
    ("slack", {"channels.json": [{"id": "C1"}], "general/2024-01-05.json": SLACK_DAY}, SLACK),
    ("discord", {"Server - general [2].json": DISCORD_CHANNEL}, [("so good 😂", "1"), ("see this 👀", "1")]),
    ("messenger", {"messages/inbox/bo_1/message_1.json": META_THREAD, "profile.json": {"name": "Zoë"}}, META),
    ("messenger", {"Bo Berg_1.json": ENCRYPTED_THREAD}, META),
]


@pytest.mark.parametrize(
    ("app", "files", "expected"), EXPORTS, ids=[f"{each[0]}-{at}" for at, each in enumerate(EXPORTS)]
)
def test_an_export_as_a_zip_and_as_a_folder(tmp_path, app, files, expected):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content, indent=1))
        archive.extractall(tmp_path / "export")
    for source in (tmp_path / "export.zip", tmp_path / "export"):
        reader = PostReader(format=app)
        rows = [row for path in reader.files([source]) for row in reader.rows(path)]
        assert [(" ".join(row["text"].split()), row["user"]) for row in rows] == expected
        for wrong in (None, "slack" if app != "slack" else "discord"):
            with pytest.raises(UserError, match=f"Pass --format {app}"):
                PostReader(format=wrong).files([source])


def test_a_chat_builds_and_a_recipe_is_the_same_command(cli, python, tmp_path):
    chat = telegram("private_group", *({"text": row["text"], "from_id": row["user"]} for row in posts(200, users=3)))
    (export := tmp_path / "result.json").write_text(json.dumps(chat))
    with pytest.raises(SystemExit, match="--format telegram"):
        cli("build", export, "--out", tmp_path / "one")
    assert "Too few users (3)" in cli("build", export, "--format", "telegram", "--out", tmp_path / "one")
    python("-m", "dataset_scripts.telegram", export, "--out", tmp_path / "two")
    assert all(StoredData(tmp_path / "one").split(name) == StoredData(tmp_path / "two").split(name) for name in SPLITS)
