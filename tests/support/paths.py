"""Where the tests find the sources and the build."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ.get("TWITE_LIBRARY", ROOT / "build" / "libtwite.so")).resolve()
BUILD = LIBRARY.parent
