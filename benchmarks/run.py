"""Run every benchmark, or those named, and print Markdown. Nothing else should be running."""

import subprocess
import sys
from pathlib import Path

ALL = [
    "gestures",
    "library",
    "opening",
    "features",
    "scaling",
    "views",
    "load",
    "findings",
    "overturn",
    "false_positives",
]

for name in sys.argv[1:] or ALL:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
