"""Where the program keeps what it can make or fetch again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYGROUND_CACHE") or platformdirs.user_cache_dir("nn-playground"))
