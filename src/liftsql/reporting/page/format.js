// Numbers as text, and text as elements. Users' text only ever reaches the page through textContent.

const MISSING = "–";

function formatter(options) {
  const format = new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options });
  return (value) => (value == null ? MISSING : format.format(value).replace("-", "−"));
}

const whole = formatter({ maximumFractionDigits: 0 });
const significant = formatter({ maximumSignificantDigits: 4 });
const fixed = formatter({ minimumFractionDigits: 3, maximumFractionDigits: 3 });
const percent = formatter({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });
const signedPercent = formatter({ style: "percent", maximumFractionDigits: 1, signDisplay: "exceptZero" });
const amount = (value) => (Math.abs(value) >= 1000 ? whole(value) : significant(value));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const caption = (...parts) => parts.filter(Boolean).join(" · ");

const byId = (id) => document.getElementById(id);

function element(tag, content, className) {
  const made = document.createElement(tag);
  made.append(...[content].flat());
  if (className) made.className = className;
  return made;
}

function showTiles(id, tiles) {
  const tile = ([name, value, note]) =>
    element(
      "div",
      [element("span", name, "hint"), element("strong", value), element("span", note, "hint")],
      "tile",
    );
  byId(id).replaceChildren(...tiles.map(tile));
}

function showTable(id, headings, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      cells.map((cell) => element(tag, cell ?? "")),
    );
  const body = rows.map((cells) => line("td", cells));
  byId(id).replaceChildren(element("thead", line("th", headings)), element("tbody", body));
}
