"""Settings for every JupyterLab on the hub."""

import os
from pathlib import Path

c = get_config()  # noqa: F821

# The libraries belong to root, so installing from the sidebar could only fail.
c.LabApp.extension_manager = "readonly"

# nbdime is installed only to merge notebooks.
c.ServerApp.jpserver_extensions = {"nbdime": False}

# Not a login shell, which would reset PATH and so lose `knotwork` and `nbgrader`.
c.ServerApp.terminado_settings = {"shell_command": ["/bin/bash"]}

# Over TCP, any account on the server could listen to a kernel's code and output.
c.KernelManager.transport = "ipc"
# A socket's path may have about 100 characters, which Jupyter's own folder would use up.
os.environ["JUPYTER_RUNTIME_DIR"] = str(Path.home() / ".kernels")
