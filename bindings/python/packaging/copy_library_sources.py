"""Run by `meson dist`: replaces the link to the repository with its files, so that the source
distribution stands alone. Like `meson dist`, it takes the last commit."""

import os
import subprocess
from pathlib import Path

repository = Path(os.environ["MESON_SOURCE_ROOT"], "subprojects", "pitchcopy").resolve()
copy = Path(os.environ["MESON_DIST_ROOT"], "subprojects", "pitchcopy")

copy.unlink()
copy.mkdir()
all_but_this_package = [".", ":!bindings/python"]
archive = subprocess.check_output(["git", "archive", "HEAD", *all_but_this_package], cwd=repository)
subprocess.run(["tar", "--extract", "--directory", copy], input=archive, check=True)
