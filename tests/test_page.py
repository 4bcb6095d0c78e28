"""The example service's page, in a browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, array, encoded, envelope, group, zarray
from zarr_metadata import read_metadata
from zarr_metadata.portability import opens_in

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
VALID, INVALID = json.dumps(array()), json.dumps(array(shape=0))
CHECKS = "**/check?*"


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser, service, request):
    """The page, which in no test may raise an error or load anything from elsewhere."""
    page = browser.new_page(**getattr(request, "param", DESKTOP))
    errors, urls = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda sent: urls.append(sent.url))
    page.goto(service)
    yield page
    page.close()
    assert errors == [] and all(url.startswith(service) for url in urls)


def says(page, words):
    expect(page.locator("#verdict")).to_contain_text(words, timeout=20_000)


def pick(page, folder, name, data):
    (folder / name).write_bytes(data)
    with page.expect_file_chooser() as chooser:
        page.click("#choose")
    chooser.value.set_files(folder / name)


def paste(page, text):
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.press("#text", "ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")


def drop(page, *paths):
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 40, "data": data})


def test_a_dropped_file_gets_marks_and_hints(page):
    drop(page, ROOT / "examples/broken/zarr.json")
    says(page, "2 problems, and 1 unknown name")
    expect(page.locator("#lines mark:not(.reason)")).to_have_text(['"flaot32"', "11", "null"])
    expect(page.locator("#findings")).to_contain_text("did you mean float32?")


def test_v2_files_and_consolidated_entries(page, tmp_path):
    page.fill("#text", json.dumps(zarray()))
    says(page, "Valid")
    pick(page, tmp_path, ".zattrs", b'{"units": "m"}')
    says(page, "Valid")
    page.fill("#text", '{"units": "km"}')  # an edit keeps the file's kind
    says(page, "Valid")
    page.select_option("#kind", "zarr.json")
    says(page, "problem")
    page.fill("#text", json.dumps(group(consolidated_metadata=envelope({"a": array(shape=0)}))))
    expect(page.locator("#findings b")).to_have_text("consolidated_metadata.metadata.a.shape:")


def test_what_is_pasted_over_a_file_is_another_document(page, tmp_path):
    for data in b"{}", b"\xff":
        pick(page, tmp_path, ".zgroup", data)
        says(page, "1 problem")
        paste(page, VALID)
        says(page, "Valid")


def test_it_shows_where_a_document_opens_and_why_not(page):
    document = array(data_type="int4")
    page.fill("#text", json.dumps(document))
    verdicts = opens_in(read_metadata(document))
    expect(page.locator("#readers > ul > li")).to_have_class([v.outcome for v in verdicts.values()])
    reason = verdicts["zarr-python"].problems[0].message
    expect(page.locator("#readers")).to_contain_text(reason)


@pytest.mark.parametrize("attributes", [{}, {"long": "x" * 3000}])
def test_a_reason_links_to_its_place(page, attributes):
    page.fill("#text", json.dumps({"attributes": attributes} | array(data_type="int4"), indent=2))
    says(page, "Valid")
    expect(page.locator("#lines mark:not(.reason)")).to_have_count(0)
    page.locator("#readers li li", has_text="data_type").first.locator("a").click()
    expect(page.locator(".chosen")).to_have_text('"int4"')
    assert page.eval_on_selector("#text", "t => t.value.substr(t.selectionStart, 6)") == '"int4"'


def test_it_offers_the_repaired_text_though_a_problem_remains(page, tmp_path):
    data = b"\xef\xbb\xbf" + encoded(zarray(fill_value="7", order="X"), indent=3)
    data = data.replace(b"\n", b"\r\n")
    pick(page, tmp_path, ".zarray", data)
    expect(page.locator("#lines mark:not(.reason)")).to_have_text(['"7"', '"X"'])
    expect(page.locator("del, ins")).to_contain_text(['"7"', "+ 7"])
    expect(page.locator("#repairs")).to_contain_text("1 problem will be left")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_bytes() == data.replace(b'"7"', b"7")
    page.click("#use")
    says(page, "1 problem")
    assert json.loads(page.input_value("#text")) == zarray(fill_value=7, order="X")


def test_an_edit_takes_the_verdict_away_at_once(page):
    page.fill("#text", VALID)
    says(page, "Valid")
    page.route(CHECKS, lambda route: None)
    page.press("#text", "x")
    assert (page.inner_text("#verdict"), page.inner_text("#answer")) == ("Checking…", "")


def test_the_same_file_is_read_again(page, tmp_path):
    for text, verdict in (VALID, "Valid"), (INVALID, "1 problem"):
        pick(page, tmp_path, "zarr.json", text.encode())
        says(page, verdict)
        assert page.input_value("#text") == text


def test_a_late_answer_is_dropped(page):
    held = []
    page.route(CHECKS, lambda route: held.append(route), times=1)
    with page.expect_request(CHECKS):
        page.fill("#text", VALID)
    page.fill("#text", INVALID)
    says(page, "1 problem")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(100)  # for the page to do what it would with that answer
    assert page.inner_text("#verdict") == "1 problem"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_files_bytes_are_sent_as_they_are(page, tmp_path, encoding):
    data = json.dumps(group(attributes={"a": "é"}), ensure_ascii=False).encode(encoding)
    pick(page, tmp_path, "zarr.json", data)
    says(page, "1 problem")
    with page.expect_request(CHECKS) as again:
        page.click("#check")
    assert again.value.post_data_buffer == data
    expect(page.locator("#findings")).to_contain_text("another encoding")
    expect(page.locator("#text")).not_to_be_editable()


@pytest.mark.parametrize("page", [DESKTOP, PHONE], indirect=True, ids=["desktop", "phone"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_problem_links_to_its_place(page, indent):
    document = {"attributes": {"😀": ["😀é"] * 6000}} | array(fill_value="wrong")
    paste(page, json.dumps(document, indent=indent, ensure_ascii=False))
    says(page, "1 problem")
    expect(page.locator("#verdict")).to_be_in_viewport()
    page.click("#findings a")
    expect(page.locator(".chosen")).to_have_text('"wrong"')
    expect(page.locator(".chosen")).to_be_in_viewport()
    assert page.eval_on_selector("#text", "t => t.value.substr(t.selectionStart, 7)") == '"wrong"'
    assert page.eval_on_selector("#text", "t => t.scrollHeight - t.clientHeight") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_what_is_not_one_small_file_gets_a_plain_message(page, tmp_path):
    (tmp_path / "huge").write_bytes(b" " * (16 * 2**20 + 1))
    broken = ROOT / "examples/broken/zarr.json"
    for paths, words in [
        ([tmp_path], "That is a folder"),
        ([broken, tmp_path / "huge"], "That is 2 files"),
        ([tmp_path / "huge"], "too large"),
    ]:
        page.fill("#text", VALID)
        says(page, "Valid")
        drop(page, *paths)
        says(page, words)
        assert (page.input_value("#text"), page.inner_text("#answer")) == ("", "")


def test_a_long_file_is_checked_but_not_shown(page, tmp_path):
    pick(page, tmp_path, "zarr.json", b"\n" * 2**21 + INVALID.encode())
    expect(page.locator("#findings")).to_contain_text(f"Line {2**21 + 1}, ")
    expect(page.locator("#origin")).to_contain_text("too long to show")
    expect(page.locator("#findings mark")).to_have_text("0")


@pytest.mark.parametrize(
    ("status", "words"),
    [(500, "the server failed"), (200, "the server failed"), (413, "too large"), (0, "reached")],
)
def test_a_server_error_gets_a_plain_message(page, status, words):
    def fail(route):
        return route.fulfill(status=status, body="<h1>Oops</h1>") if status else route.abort()

    page.route(CHECKS, fail, times=1)
    page.fill("#text", VALID)
    says(page, words)
    page.click("#check")
    says(page, "Valid")


def test_text_from_a_document_stays_text(page, tmp_path):
    markup = '<img src="data:," onerror="document.title=1">'
    entries = {markup: array(fill_value=markup, dimension_names=None), "b": array(data_type=markup)}
    pick(page, tmp_path, "<img>", encoded(group(consolidated_metadata=envelope(entries))))
    for part in "#findings", "#repairs", "#lines", "#origin":
        expect(page.locator(part)).to_contain_text("<img")
    assert page.locator("img").count() == 0


def test_pasted_attributes_get_a_pointer_to_their_kind(page):
    page.fill("#text", '{"units": "m"}')
    expect(page.locator("#findings")).to_contain_text("If this is a .zattrs")
    page.select_option("#kind", ".zattrs")
    says(page, "Valid")
