// Showing what the service said of a document.
import { $, element } from "./elements.js";
import { draw, locator, reveal } from "./editor.js";

const OUTCOMES = {
  opens: "opens it",
  refuses: "refuses it",
  misreads: "silently reads wrong values",
  unknown: "not known",
};

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const cut = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const list = (items) => element("ul", {}, ...items);
const part = (id, title, ...children) => element("div", { id }, title && element("h2", {}, title), ...children);

// A location as people write one: codecs[0].configuration.level.
function place(loc) {
  const step = (key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
  return cut(loc.map(step).join("").replace(/^\./, ""), 300);
}

function described({ loc, message, hint }) {
  return [
    element("p", {}, loc.length && element("b", {}, `${place(loc)}: `), message),
    hint && quiet("Hint: ", ...hint.split("`").map((words, i) => (i % 2 ? element("code", {}, words) : words))),
  ];
}

function excerpt(text, { start, end }) {
  const line = text.slice(Math.max(start - 31, 0), start).split("\n").at(-1);
  const before = line.length > 30 ? `…${line.slice(1)}` : line.trimStart();
  const after = cut(text.slice(end, end + 31).split(/[\r\n]/)[0], 30);
  return element("code", { className: "excerpt" }, before, element("mark", {}, text.slice(start, end)), after);
}

function finding(note, text) {
  const item = element("li", { className: note.sort }, ...described(note));
  if (!note.line) return item;
  const words = `Line ${note.line}, column ${note.column}`;
  const onclick = (event) => {
    event.preventDefault();
    reveal(text, note);
  };
  item.append(quiet(note.mark ? element("a", { href: "#text", onclick }, words) : words), excerpt(text, note));
  return item;
}

function repairs({ changes, more_changes, problems_left }, { use, download }) {
  const change = ({ loc, before, after, reason }) => element("li", { className: "change" },
    ...described({ loc, message: reason }),
    before && element("del", {}, `− ${cut(before, 400)}`),
    after ? element("ins", {}, `+ ${cut(after, 400)}`) : quiet("The member is removed."));
  const left = problems_left ? `${count(problems_left, "problem")} will be left for you to fix.` : "No problem will be left.";
  return part("repairs", count(changes.length + more_changes, "repair"),
    element("p", {}, `The rest of your text stays as it is. ${left}`),
    element("div", { className: "controls" },
      element("button", { id: "use", onclick: use }, "Use the repaired text"),
      element("button", { id: "download", onclick: download }, "Download it")),
    list(changes.map(change)),
    more_changes && quiet(`And ${count(more_changes, "more change")}.`));
}

function readers(readers, report, text) {
  const known = readers.filter(({ outcome }) => report.valid || outcome !== "unknown");
  const reader = ({ name, version, outcome, reasons, more_reasons }) => element("li", { className: outcome },
    element("p", {}, element("b", {}, name), ` ${version}: ${OUTCOMES[outcome]}`),
    list(reasons.map((reason) => finding(reason, text))),
    more_reasons && quiet(`And ${count(more_reasons, "more reason")}.`));
  return part("readers", "Where it opens", list(known.map(reader)), known.length < readers.length
    && quiet(`${known.length ? "For the other readers, that" : "That"} is not known while there are problems.`));
}

function verdict({ problems, warnings, unclaimed }) {
  const others = [
    unclaimed.length && `${count(unclaimed.length, "unknown name")} that could not be checked`,
    warnings.length && count(warnings.length, "warning"),
  ].filter(Boolean).join(" and ");
  const listed = problems.filter(({ code }) => code !== "too_many_problems").length;
  const found = `${listed < problems.length ? "More than " : ""}${count(listed, "problem")}`;
  if (problems.length) return [others ? `${found}, and ${others}` : found, "problem"];
  return others ? [`No problems, but ${others}`, "warning"] : ["Valid", "valid"];
}

// Attributes may be any object, so nothing in pasted text tells that it is a .zattrs.
function mayBeAttributes({ problems }) {
  const lacks = (key) => problems.some(({ code, loc }) => code === "missing_key" && loc.join() === key);
  return !$("kind").value && lacks("zarr_format") && lacks("node_type");
}

// Put words in the verdict's place, and take away all that was said before.
export function say(words, tone = "") {
  Object.assign($("verdict"), { textContent: words, className: tone });
  $("answer").replaceChildren();
}

export function show({ text, isShown }, answer, actions) {
  const { report } = answer, locate = locator(text);
  const located = (found, sort) => found.map((note) => ({ ...note, sort, ...(note.line && locate(note)) }));
  const notes = Object.entries({ problem: report.problems, unclaimed: report.unclaimed, warning: report.warnings })
    .flatMap(([sort, found]) => located(found, sort));
  const verdicts = answer.readers.map((reader) => ({ ...reader, reasons: located(reader.reasons, "reason") }));
  // Of the spans that share a place, the last gives the mark its colour.
  const spans = [...verdicts.flatMap(({ reasons }) => reasons), ...notes];
  if (isShown) draw(text, spans.filter((span) => span.line));
  say(...verdict(report));
  $("answer").append(
    part("findings", "", list(notes.map((note) => finding(note, text))),
      mayBeAttributes(report) && quiet("If this is a .zattrs, choose that under Read as."),
      ...report.unchecked.map((note) => quiet(`Not checked: ${note.replace(/^\.: /, "")}`))),
    answer.repaired_text === null ? "" : repairs(answer, actions),
    readers(verdicts, report, text),
  );
}
