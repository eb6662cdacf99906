"""A student's server: bring the lectures in their home up to date, and start JupyterLab."""

import sys
from pathlib import Path

from jupyterhub.singleuser import main

from knotwork.errors import KnotworkError
from knotwork.workspace.deliver import deliver
from knotwork.workspace.jupyterlab import trust

if __name__ == "__main__":
    try:
        # Only lectures arrive: exercises/ is closed to students, who fetch each set once released.
        trust(deliver(Path.home()).notebooks)
    except (KnotworkError, OSError, ValueError) as error:
        # A student whose disk is full needs the server in order to clear it.
        print(error, file=sys.stderr)
    main()
