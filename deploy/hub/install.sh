#!/bin/sh
# Installs a JupyterHub for the course. Run as root: deploy/hub/install.sh /srv/treewidgets
# Needs npm for the hub's proxy, and a supported Python (see the README) that students' accounts can
# execute. Set PYTHON to its path if it is not /usr/bin/python3.
set -eu
umask 022
hub_directory=$(realpath -m "${1:?specify the installation directory, such as /srv/treewidgets}")
script_directory=$(dirname "$(realpath "$0")")

"${PYTHON:-/usr/bin/python3}" -m venv "$hub_directory/env"
"$hub_directory/env/bin/python" -m pip install "$script_directory/../..[hub]"
npm install --global --prefix "$hub_directory/env" configurable-http-proxy@5

install -D -m 644 "$script_directory/nbgrader_config.py" \
  "$hub_directory/env/etc/jupyter/nbgrader_config.py"
install -m 644 "$script_directory/jupyterhub_config.py" "$hub_directory/jupyterhub_config.py"
install -d -m 700 "$hub_directory/state"
install -d -m 1777 "$hub_directory/exchange"

groupadd --force tree-students
groupadd --force tree-teachers
