import sys
from pathlib import Path

# `python -m` puts the working folder first, where someone's own engine.py would hide ours.
if sys.path[0] == str(Path.cwd()) != str(Path(__file__).parents[1]):
    del sys.path[0]

from playground.cli.main import main

main()
