"""Build a release, and try each way of installing it, away from the checkout.

    python packaging/release.py FOLDER [--program]

It installs the last commit from the repository's git URL, and then the working tree's wheel, into
an environment of their own. Each runs the demo, analyses, imports, trains and reports, with no
network where Linux allows that. The wheel is left in FOLDER/dist, and with --program so is a
PyInstaller build, which is tried in the same way.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import QT_PACKAGES, ROOT, Environment, install_system_packages, run

# A network of its own, with loopback alone: the demo's drones need that much.
_OFFLINE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"]
_TINY_NETWORK = "--set channels=4 --set stacks=1 --set layers=2 --set samples=64 --set epochs=1"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--program", action="store_true", help="also build with PyInstaller")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if folder.is_relative_to(ROOT):
        parser.error("choose a folder outside the checkout")
    install_system_packages(QT_PACKAGES)
    environment = Environment(folder / "environment")
    environment.make()
    environment.prepare()

    dist = folder / "dist"
    with tempfile.TemporaryDirectory() as scratch:
        run([environment.python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, ROOT])
        (built,) = Path(scratch).iterdir()
        dist.mkdir(exist_ok=True)
        wheel = Path(shutil.copy(built, dist))
    for source in (f"git+{ROOT.as_uri()}", str(wheel)):
        environment.pip("uninstall", "spanperch")
        environment.install(source)
        try_out(environment.programs / "spanperch", source)
    if arguments.program:
        environment.install("pyinstaller")
        places = ["--distpath", dist, "--workpath", folder / "work"]
        spec = ROOT / "packaging" / "program" / "spanperch.spec"
        run([environment.programs / "pyinstaller", "--noconfirm", *places, spec], folder)
        try_out(dist / "spanperch" / "spanperch", str(dist / "spanperch"))


def try_out(program: Path, name: str) -> None:
    offline = bool(shutil.which("unshare")) and subprocess.call([*_OFFLINE, "true"]) == 0
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "SPANPERCH"))}
    with tempfile.TemporaryDirectory() as folder:

        def output(command: str) -> str:
            words: list[str | Path] = [*_OFFLINE * offline, program, *command.split()]
            return subprocess.check_output(words, cwd=folder, env=clean, encoding="utf-8")

        def require(holds: bool, what: str) -> None:
            if not holds:
                sys.exit(f"{name}: failed: {what}")

        require("recover" in output("--help"), "the commands are listed")
        found = json.loads(output("demo --crack 3:40 --json -o girder.h5"))
        require(abs(found["damage"][0]["location_m"] - 3) < 0.5, "the demo finds its crack")
        require("wavenet" in found, "the bundled WaveNets answer")
        output("simulate --frame -o frame.h5")
        lines = output("analyze girder.h5 frame.h5 --workers 2 --json").splitlines()
        require("cnn" in json.loads(lines[1]), "the bundled CNN answers, in a worker")
        output("report girder.h5 -o report.pdf")
        require(Path(folder, "report.pdf").read_bytes().startswith(b"%PDF"), "a report is written")
        output("export girder.h5 -o girder.csv")
        output("import girder.csv -o imported.h5")
        first_hz = json.loads(output("modes imported.h5 --json"))["modes"][0]["frequency_hz"]
        require(abs(first_hz / found["frequencies_hz"][0] - 1) < 0.02, "an import keeps its modes")
        output("bridge mill --name Mill --like girder.h5")
        require("card" in json.loads(output("train mill --steps 2 --cases 20 --json")), "it trains")
        output(f"study runs --models severity --spacings 2 --seeds 0 {_TINY_NETWORK}")
        require(any(Path(folder, "runs").glob("*.png")), "a study draws its figures")
    print(f"{name}: works{' offline' * offline}", flush=True)


if __name__ == "__main__":
    main()
