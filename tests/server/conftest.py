import pytest
from headless import chromium
from serving import Site


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """Opens a page in a profile of its own. Each must stay on its server and leak no key."""
    contexts, faults = [], []

    def open_tab(url, **options):
        def check_request(request):
            referer = request.headers.get("referer", f"{url}/")
            if "mpk_" in request.url or not request.url.startswith(url) or referer != f"{url}/":
                faults.append((request.url, referer))

        contexts.append(browser.new_context(base_url=url, **options))
        contexts[-1].grant_permissions(["clipboard-read", "clipboard-write"])
        page = contexts[-1].new_page()
        page.on("request", check_request)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto("/")
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []
