"""Launch Firefox and WebKit with Selenium, for the slow checks.

Each service is given the path of its driver, so Selenium Manager, which downloads drivers and
reports usage, never runs.
"""

import shutil
import subprocess
from contextlib import contextmanager

from selenium import webdriver

from tools.install_test_programs import find_firefox, find_geckodriver
from tools.jupyter_server import TIMEOUT_SECONDS, make_isolated_environment

WINDOW_WIDTH, WINDOW_HEIGHT = 1400, 1200
FIREFOX_PREFERENCES = {
    # Only localhost resolves, which also stops any service that is not listed here.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@contextmanager
def launch_firefox(home):
    """Yield a driver of headless Firefox, which keeps its files under `home`."""
    options = webdriver.FirefoxOptions()
    options.binary_location = _require_program(find_firefox(), "Firefox")
    options.add_argument("--headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(
        _require_program(find_geckodriver(), "geckodriver"),
        env=make_isolated_environment(home) | {"MOZ_CRASHREPORTER_DISABLE": "1"},
    )
    with webdriver.Firefox(options, service) as driver:
        yield _configure_driver(driver)


@contextmanager
def launch_webkit(home):
    """Yield a driver of WebKitGTK, which has no headless mode and so runs on a virtual display."""
    driver_path = _require_program(shutil.which("WebKitWebDriver"), "WebKitWebDriver")
    with _run_virtual_display() as display:
        environment = make_isolated_environment(home) | {
            "DISPLAY": display,
            "GDK_BACKEND": "x11",
            # The display has no GPU, and emulating one is slower than not compositing.
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        service = webdriver.WebKitGTKService(driver_path, env=environment)
        with webdriver.WebKitGTK(service=service) as driver:
            yield _configure_driver(driver)


LAUNCHERS = {"firefox": launch_firefox, "webkit": launch_webkit}


def _require_program(path, name):
    if path is None:
        raise FileNotFoundError(f"{name} is not installed. `python run.py slow` installs it.")
    return path


def _configure_driver(driver):
    driver.set_window_size(WINDOW_WIDTH, WINDOW_HEIGHT)
    driver.set_script_timeout(TIMEOUT_SECONDS)
    return driver


@contextmanager
def _run_virtual_display():
    """Run Xvfb on a free display, and yield the value for DISPLAY."""
    command = [_require_program(shutil.which("Xvfb"), "Xvfb"), "-displayfd", "1"]
    command += ["-nolisten", "tcp", "-screen", "0", f"{WINDOW_WIDTH}x{WINDOW_HEIGHT}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            display_number = process.stdout.readline().strip()
            assert display_number, f"Xvfb exited with status {process.wait()}"
            yield f":{display_number}"
        finally:
            process.terminate()
