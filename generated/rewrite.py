"""Export every shipped model in full and in its minimal form, into this folder or the one given."""

import sys
from pathlib import Path

import modelc as mc

HERE = Path(__file__).resolve().parent
WITH_PAGE = ("spring", "double_pendulum", "sun_earth_moon")

folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
(folder / "minimal").mkdir(exist_ok=True)
for name in sorted(path.stem for path in (HERE.parent / "models").glob("[!_]*.py")):
    model = mc.load(name)
    for suffix in (".py", ".c", ".js", *[".html"] * (name in WITH_PAGE)):
        mc.export(model, folder / f"{name}{suffix}")
    for suffix in (".py", ".c", ".js"):
        mc.export(model, folder / "minimal" / f"{name}{suffix}", minimal=True)
