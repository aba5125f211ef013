"""Export every shipped model with default options, into this folder or the one given."""

import sys
from pathlib import Path

import modelc as mc

HERE = Path(__file__).resolve().parent
WITH_PAGE = ("spring", "double_pendulum", "sun_earth_moon")

folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
for name in sorted(path.stem for path in (HERE.parent / "models").glob("[!_]*.py")):
    model = mc.load(name)
    for suffix in (".py", ".c", ".js", *[".html"] * (name in WITH_PAGE)):
        mc.export(model, folder / f"{name}{suffix}")
