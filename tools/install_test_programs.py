"""Install the programs that the tests need and PyPI does not provide, if they are missing.

With `--slow`, also install Firefox, WebKit and their WebDriver servers.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from tools.browser import find_chromium

# Debian has no geckodriver, so conda-forge's is installed inside the virtual environment.
GECKODRIVER_PREFIX = Path(sys.prefix) / "geckodriver"


def find_firefox():
    """Return the path of a Firefox on PATH, or None."""
    return shutil.which("firefox-esr") or shutil.which("firefox")


def find_geckodriver():
    """Return the path of a geckodriver on PATH or in `GECKODRIVER_PREFIX`, or None."""
    return shutil.which("geckodriver") or shutil.which(
        "geckodriver", path=GECKODRIVER_PREFIX / "bin"
    )


def install_test_programs() -> None:
    """Install Chromium and, where apt is available, bubblewrap for the confinement tests."""
    has_apt = shutil.which("apt-get") is not None
    if has_apt and not shutil.which("bwrap"):
        install_apt_packages("bubblewrap")
    if find_chromium():
        return
    # Ubuntu's `chromium` package installs a snap, which containers cannot run.
    if is_debian():
        install_apt_packages("chromium")
    else:
        options = ["--with-deps"] if has_apt else []
        command = [sys.executable, "-m", "playwright", "install", *options, "chromium"]
        subprocess.run(command, check=True)


def install_slow_test_programs() -> None:
    """Install Firefox, WebKitGTK, their drivers and Xvfb, or exit with what to install by hand."""
    paths_by_package = {
        "firefox-esr": find_firefox(),
        "webkit2gtk-driver": shutil.which("WebKitWebDriver"),
        "xvfb": shutil.which("Xvfb"),
    }
    if missing_packages := [package for package, path in paths_by_package.items() if not path]:
        if not is_debian():
            sys.exit(
                f"The slow checks need Debian's {', '.join(missing_packages)}. "
                "Install this system's equivalents, or run the checks in a Debian container."
            )
        install_apt_packages(*missing_packages)
    if find_geckodriver():
        return
    if not shutil.which("micromamba"):
        sys.exit(
            "The slow checks need geckodriver, which Debian does not package. Put Mozilla's "
            "geckodriver on PATH, or install micromamba, which fetches it from conda-forge."
        )
    print("The slow checks need geckodriver; installing it with micromamba.", flush=True)
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    command = ["micromamba", "create", *options, "--prefix", GECKODRIVER_PREFIX, "geckodriver"]
    subprocess.run(command, check=True)


def is_debian() -> bool:
    return bool(shutil.which("apt-get")) and platform.freedesktop_os_release()["ID"] == "debian"


def install_apt_packages(*packages: str) -> None:
    print(f"The tests need {', '.join(packages)}; running apt-get.", flush=True)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *packages], check=True)


if __name__ == "__main__":
    install_test_programs()
    if "--slow" in sys.argv[1:]:
        install_slow_test_programs()
