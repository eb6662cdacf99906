"""A student's server: JupyterLab, within the cap on memory."""

import os

from jupyterhub.singleuser import main

from knotwork_hub.memory import limit_this_process

if __name__ == "__main__":
    if limit := os.environ.get("MEM_LIMIT"):  # JupyterHub's `Spawner.mem_limit`, in bytes
        limit_this_process(int(limit))
    main()
