// Which document is on the page, and asking the service about it.
import { say, show } from "./answer.js";
import { draw } from "./editor.js";
import { $, element } from "./elements.js";

const MAX_BYTES = 16 * 2 ** 20; // the service's limit
const MOST_SHOWN = 2 ** 20; // a text area with more characters makes the page stall
const PAUSE = 400; // milliseconds from the last key to the check
const COMMAND = "Check it with the command: zarr-metadata validate PATH";
const FOLDER = "That is a folder. Drop one metadata file from it, or run: zarr-metadata validate FOLDER";
const TOO_LARGE = `This is too large for the page, which takes up to 16 MiB. ${COMMAND}`;

// The document: its bytes, its text, whether the text area has that, and its file's name.
let current = { name: "" };
// Whatever changes the document starts a new turn. What arrives for an earlier turn is dropped.
let turn = 0;

function load(bytes, name = "", origin = name) {
  turn++;
  const text = new TextDecoder().decode(bytes), isShown = text.length <= MOST_SHOWN, isText = isUtf8(bytes);
  current = { bytes, text, isShown, name };
  // An edit would turn the signs that stand for undecodable bytes into the document's own text.
  Object.assign($("text"), { value: isShown ? text : "", readOnly: !isShown || !isText });
  $("origin").textContent = !isShown ? `${origin} is too long to show here, but all of it is checked.`
    : isText ? origin : `${origin} is not UTF-8, so it cannot be edited here.`;
  draw(isShown ? text : "");
}

function isUtf8(bytes) {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function clear(message = "", tone = "") {
  load(new Uint8Array());
  $("kind").value = "";
  say(message, tone);
}

function edited() {
  const text = $("text").value, name = text ? current.name : "", mine = ++turn;
  // A byte order mark is no part of the text in which the service counts columns.
  current = { bytes: new TextEncoder().encode(text), text: text.replace(/^\ufeff/, ""), isShown: true, name };
  $("origin").textContent = name && `${name}, edited`;
  requestAnimationFrame(() => mine === turn && draw(text));
  say(text && "Checking…");
  if (text) setTimeout(() => mine === turn && check(), PAUSE);
  else $("kind").value = "";
}

async function ask(bytes, kind) {
  if (bytes.length > MAX_BYTES) throw new Error(TOO_LARGE);
  const response = await fetch(`check?${new URLSearchParams(kind && { name: kind })}`, { method: "POST", body: bytes })
    .catch(() => { throw new Error("Not checked: the server could not be reached. Press Check to try again."); });
  if (response.status === 413) throw new Error(`This is too large for the server. ${COMMAND}`);
  const answer = response.ok && await response.json().catch(() => null);
  if (!answer?.report) throw new Error(`Not checked: the server failed (HTTP ${response.status}). Press Check to try again.`);
  return answer;
}

async function check() {
  const mine = ++turn, checked = current;
  if (!checked.bytes.length && !checked.name) return say("Paste a document or choose a file first.");
  say("Checking…");
  try {
    const answer = await ask(checked.bytes, $("kind").value);
    if (mine === turn) show(checked, answer, repairActions(answer.repaired_text, checked.name));
  } catch (error) {
    if (mine === turn) say(error.message, "warning");
  }
}

function repairActions(text, name) {
  const bytes = () => new TextEncoder().encode(text);
  return {
    use() {
      load(bytes(), name, `${name || "The text"}, repaired`);
      check();
    },
    download() {
      const href = URL.createObjectURL(new Blob([bytes()], { type: "application/octet-stream" }));
      element("a", { href, download: name || $("kind").value || "repaired.json" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  };
}

async function open(files, hasFolder = false) {
  const [file] = files;
  if (hasFolder) return clear(FOLDER, "warning");
  if (files.length > 1) return clear(`That is ${files.length} files. Drop one at a time.`, "warning");
  if (file.size > MAX_BYTES) return clear(TOO_LARGE, "warning");
  clear(`Reading ${file.name}…`);
  const mine = turn, buffer = await file.arrayBuffer().catch(() => null);
  if (mine !== turn) return;
  if (!buffer) return clear(`${file.name} could not be read.`, "warning");
  load(new Uint8Array(buffer), file.name);
  $("kind").value = [...$("kind").options].some(({ value }) => value === file.name) ? file.name : "";
  check();
}

$("check").onclick = $("kind").onchange = check;
$("clear").onclick = () => clear();
$("choose").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  if (target.files.length) open([...target.files]);
  target.value = ""; // or else to pick the same file again would be no change
};
$("text").oninput = edited;
// What is pasted over the whole of a file is another document, which may be of another kind.
$("text").onpaste = ({ target, clipboardData }) => {
  if (target.selectionEnd - target.selectionStart < target.value.length) return;
  if (current.name) $("kind").value = current.name = "";
  const text = clipboardData.getData("text");
  if (text.length <= MOST_SHOWN && !target.readOnly) return;
  load(new TextEncoder().encode(text), "", "The pasted text");
  check();
  return false;
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  open([...files], [...items].some((item) => item.webkitGetAsEntry()?.isDirectory));
};
edited(); // text may have been typed before this script ran
