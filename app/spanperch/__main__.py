"""`python -m spanperch` is the `spanperch` command."""

import sys

from spanperch.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
