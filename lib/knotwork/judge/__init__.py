"""From a master and a notebook to a report: repair the notebook, run it confined, and test it.

    Pool ── cells ──> judge <── plain data ──> student process
                        └──── asks for one ──> fork server

Each worker is a fork server, which holds warm libraries and nothing secret, and its judge.
"""
