"""A Telegram Desktop JSON export, of one chat or a whole account.

python -m dataset_scripts.telegram result.json --out DATA
"""

import json
from pathlib import Path

from .chat import Messages, build_from

NOT_WORDS = ("link", "mention", "mention_name", "email", "phone", "code", "pre", "bot_command", "bank_card")


def messages(export: Path) -> Messages:
    document = json.loads((export / "result.json" if export.is_dir() else export).read_bytes())
    if not isinstance(document, dict) or not document.keys() & {"chats", "messages"}:
        raise ValueError("it has neither 'messages' nor 'chats'")
    for chat in document.get("chats", {}).get("list", [document]):
        for message in chat.get("messages", []):
            if message.get("type") == "message" and "forwarded_from" not in message:
                parts = message["text"] if isinstance(message["text"], list) else [message["text"]]
                text = "".join(
                    part if isinstance(part, str) else " " if part["type"] in NOT_WORDS else part["text"]
                    for part in parts
                )
                yield text, message.get("from_id")


if __name__ == "__main__":
    build_from(messages, __doc__)
