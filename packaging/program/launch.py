"""Where the built program starts."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a worker is this same program, started again
    from spanperch.cli.main import main

    sys.exit(main())
