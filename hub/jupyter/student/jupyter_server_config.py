"""Settings for a student's JupyterLab."""

c = get_config()  # noqa: F821

c.ServerApp.contents_manager_class = "knotwork_hub.links.FetchingContents"

# Give a student's memory back once they have left: first the kernels, then the server.
c.MappingKernelManager.cull_idle_timeout = 60 * 60
c.ServerApp.shutdown_no_activity_timeout = 60 * 60
