// Places in the text, and the line numbers and marks behind the text area.
import { $, element } from "./elements.js";

const MOST_NUMBERED_LINES = 5000;
const TOKEN = /^(?:"(?:[^"\\\r\n]|\\.)*"|[\w.+-]+|[^\r\n])/u;

// A function from a report's line and column to where the token there starts and ends.
// A report counts characters, and JavaScript counts UTF-16 units. Places are asked for in order.
export function locator(text) {
  let line = 1, column = 1, start = 0;
  return (place) => {
    if (place.line < line || (place.line === line && place.column < column)) [line, column, start] = [1, 1, 0];
    for (; line < place.line; line++, column = 1) start = text.indexOf("\n", start) + 1;
    for (; column < place.column; column++) start += text.codePointAt(start) > 0xffff ? 2 : 1;
    return { start, end: start + (text.slice(start, start + 80).match(TOKEN)?.[0].length ?? 0) };
  };
}

// Draw the text again. Each span has a start, an end and a sort, and is given its `mark`.
export function draw(text, spans = []) {
  const lines = text.split("\n"), isNumbered = lines.length <= MOST_NUMBERED_LINES;
  const waiting = [...spans].sort((a, b) => b.start - a.start);
  // A text area takes a lone carriage return for a line break, and one before a line feed for nothing.
  const piece = (from, to) => text.slice(from, to).replace(/\r(\n|$)/g, "$1").replaceAll("\r", "\n");
  let at = 0;
  const rows = (isNumbered ? lines : [`${text}\n`]).map((line, index) => {
    const row = element("div", { className: "line" }), end = at + line.length;
    if (isNumbered) row.dataset.number = index + 1;
    let mark;
    while (waiting.length && waiting.at(-1).start <= end) {
      const span = waiting.pop();
      if (span.start >= at) {
        mark = element("mark", { className: span.sort }, piece(span.start, span.end));
        row.append(piece(at, span.start), mark);
        at = span.end;
      }
      span.mark = mark;
    }
    row.append(piece(at, end), isNumbered ? "" : "\n");
    at = end + 1;
    return row;
  });
  $("lines").replaceChildren(...rows);
}

// Bring a span into view, and put the caret there.
export function reveal(text, span) {
  const caret = text.slice(0, span.start).replaceAll("\r\n", "\n").length;
  $("text").setSelectionRange(caret, caret);
  // On a phone, the focus would raise a keyboard over the line.
  if (matchMedia("(hover: hover)").matches) $("text").focus({ preventScroll: true });
  $("lines").querySelector(".chosen")?.classList.remove("chosen");
  span.mark.classList.add("chosen");
  $("editor").scrollTop += span.mark.getBoundingClientRect().top
    - $("editor").getBoundingClientRect().top - $("editor").clientHeight / 2;
  $("editor").scrollIntoView({ block: "nearest" });
}
