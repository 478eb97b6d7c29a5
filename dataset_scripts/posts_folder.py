"""A folder of posts, by the multi-task paper's full procedure: five posts per user, and equal counts.

python -m dataset_scripts.posts_folder FOLDER --out DATA
"""

import argparse

from hf_emoji.cli import main

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to hf-emoji build.")
    parser.add_argument("folder")
    options, others = parser.parse_known_args()
    main(["build", options.folder, "--per-user", "5", "--equal", *others])
