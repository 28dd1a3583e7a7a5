"""JupyterHub configuration: members of two Unix groups log in with their system passwords."""

import grp
import os
import pwd
import sys
from pathlib import Path

c = get_config()  # noqa: F821

bin_directory = Path(sys.prefix, "bin")
state_directory = Path(sys.prefix).parent / "state"
os.environ["PATH"] = f"{bin_directory}:{os.environ['PATH']}"

# Listen on localhost only, so that passwords are never sent unencrypted. Put an HTTPS reverse
# proxy in front of this address.
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.db_url = f"sqlite:///{state_directory}/jupyterhub.sqlite"
c.JupyterHub.cookie_secret_file = str(state_directory / "cookie_secret")
c.ConfigurableHTTPProxy.pid_file = str(state_directory / "proxy.pid")

c.PAMAuthenticator.allowed_groups = {"tree-students", "tree-teachers"}
# Removing a user from the groups revokes access, even if they are in the hub's database.
c.Authenticator.allow_existing_users = False

# One OpenMP thread per kernel, so that one student cannot occupy every core.
c.Spawner.environment = {"PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"}
# Servers start slowly when a whole class logs in at once.
c.Spawner.http_timeout = 180


def configure_spawner(spawner):
    """Give a teacher the full JupyterLab, and a student the student view."""
    username = spawner.user.name
    # Home directories are world-readable on many systems, and these contain answers.
    Path(f"~{username}").expanduser().chmod(0o700)
    group_ids = os.getgrouplist(username, pwd.getpwnam(username).pw_gid)
    if grp.getgrnam("tree-teachers").gr_gid in group_ids:
        spawner.cmd = [str(bin_directory / "jupyterhub-singleuser")]
    else:
        spawner.cmd = [sys.executable, "-m", "treewidgets.kit.hub"]
        spawner.default_url = "/lab/tree/00-tour.ipynb"
        # Free memory by shutting down a kernel that has been idle for an hour with no open tab.
        spawner.args = ["--MappingKernelManager.cull_idle_timeout=3600"]


c.Spawner.pre_spawn_hook = configure_spawner
