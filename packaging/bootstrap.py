"""Set Spanperch up from a fresh clone, then run its demo or its checks.

    python packaging/bootstrap.py demo [options of `spanperch demo`]
    python packaging/bootstrap.py test [options of pytest]
    python packaging/bootstrap.py setup

Any Python may start this file, so it keeps to syntax that all of them read. It finds the Python
named in .python-version, and hands over to environment.py.
"""

import os
import subprocess
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(HERE, os.pardir, ".venv")
with open(os.path.join(HERE, os.pardir, ".python-version")) as file:
    VERSION = file.read().strip()
CANDIDATES = (
    [sys.executable],
    [os.path.join(VENV, "Scripts" if os.name == "nt" else "bin", "python")],
    ["python" + VERSION],
    ["py", "-" + VERSION],
    ["uv", "run", "--no-project", "--no-python-downloads", "--python", VERSION, "python"],
)
PROBE = "import sys; sys.exit('%d.%d' % sys.version_info[:2] != sys.argv[1])"
ADVICE = """Spanperch needs Python {0}, and there is none on the PATH. Install it, and try again:

    uv python install {0}    (or: pyenv install {0}, or https://www.python.org/downloads/)
"""

for python in CANDIDATES:
    try:
        # A version manager's shim can be on the PATH and still have no such Python behind it.
        subprocess.check_output(python + ["-c", PROBE, VERSION], stderr=subprocess.STDOUT)
    except (OSError, subprocess.CalledProcessError):
        continue
    try:
        sys.exit(subprocess.call(python + [os.path.join(HERE, "environment.py")] + sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
sys.exit(ADVICE.format(VERSION))
