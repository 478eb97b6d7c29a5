"""A Telegram Desktop JSON export, of one chat or a whole account.

python -m dataset_scripts.telegram result.json --out DATA
"""

import sys

from hf_emoji.cli import main

if __name__ == "__main__":
    main(["build", "--format", "telegram", *sys.argv[1:]])
