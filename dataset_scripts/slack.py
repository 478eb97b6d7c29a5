"""A Slack workspace export, as a zip file or unpacked.

python -m dataset_scripts.slack EXPORT --out DATA
"""

import sys

from hf_emoji.cli import main

if __name__ == "__main__":
    main(["build", "--format", "slack", *sys.argv[1:]])
