"""Install gensim into the Python that runs this file. `hf-emoji build` needs it, and so does the `dev` extra.

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its source archive are too old to compile there
(github.com/piskvorky/gensim/issues/3640). Without them, its own build writes new ones. That takes a C++ compiler.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PIP = (sys.executable, "-m", "pip")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*PIP, "download", "--no-deps", "--no-binary=gensim", "gensim==4.4.0"], cwd=folder, check=True)
        source = Path(folder, "gensim-4.4.0")
        shutil.unpack_archive(f"{source}.tar.gz", folder)
        for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            generated.unlink()
        # The archive lacks this module's source. It serves gensim's Levenshtein index, which hf_emoji does not use.
        (source / "gensim" / "similarities" / "fastss.pyx").write_text("FastSS = editdist = None\n")
        subprocess.run([*PIP, "install", source], check=True)


if __name__ == "__main__":
    main()
