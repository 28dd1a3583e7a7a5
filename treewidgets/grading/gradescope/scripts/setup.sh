#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
umask 022
cd /autograder/source
# Students' code can read this directory, so it gets nothing of the assignment.
prefix=/srv/treewidgets

if ! python3 -c 'import ctypes, pip; ctypes.CDLL("libseccomp.so.2")'; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-pip libseccomp2
fi
python3 -m pip install --no-cache-dir --target "$prefix/uv" uv
uv=$prefix/uv/bin/uv

# uv downloads this Python if the image does not have it. Its default directory is under /root.
export UV_PYTHON_INSTALL_DIR=$prefix/python UV_NO_CACHE=1
"$uv" venv --python "$(cat python-version.txt)" "$prefix/env"
python=$prefix/env/bin/python
"$uv" pip install --python "$python" --requirements requirements.txt --constraints constraints.txt

site_packages=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R package/treewidgets "$site_packages"
chmod -R a+rX,go-w "$prefix"

"$python" -I -m treewidgets.grading.gradescope.autograder check
