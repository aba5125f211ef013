"""Real browsers, and pages in them."""

import pytest

import modelc as mc
from tests.support import need

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# `frames(count, milliseconds)` drives the animation by hand, and `runTo(t)` the motion alone.
BY_HAND = """
    window.clock = 0;
    window.requestAnimationFrame = (callback) => { window.pending = callback; };
    window.frames = (count, length) => { while (count--) window.pending(window.clock += length); };
    window.runTo = (t) => {
        for (const late = Date.now() + 30000; isPlaying && motion.now.t < t && Date.now() < late;) {
            wanted = t;
            play(0);
        }
        show();
        return [motion.now.t, [...motion.now.y]];
    };
"""


@pytest.fixture(scope="package")
def launch():
    """Each browser is started when it is first asked for."""
    from playwright.sync_api import sync_playwright

    started = {}

    def browser(name):
        if name not in started and name == "firefox":
            path = need("firefox-esr")
            started[name] = driver.firefox.launch(executable_path=path, channel="moz-firefox")
        elif name not in started:
            started[name] = driver.chromium.launch(executable_path=need("chromium"), args=QUIET)
        return started[name]

    with sync_playwright() as driver:
        yield browser


@pytest.fixture
def browser(request, launch):
    return launch(getattr(request, "param", "chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's page, or a file. No script may fail, and nothing may be fetched."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    local = ("file:", "data:", "about:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))

    def open_page(source, live=False, **options):
        if not live:
            page.add_init_script(BY_HAND)
        if isinstance(source, mc.Model):
            source = mc.export(source, tmp_path / "page.html", **options)
        page.goto(source.as_uri())
        return page

    yield open_page
    page.close()
    assert not faults
