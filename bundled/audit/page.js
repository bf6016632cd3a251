// Filters the records. It only hides rows: logged text is never written into the page.

const words = /** @type {HTMLInputElement} */ (document.getElementById("words"));
const action = /** @type {HTMLSelectElement} */ (document.getElementById("action"));
const trouble = /** @type {HTMLInputElement} */ (document.getElementById("trouble"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));

/** @param {string} selector @param {ParentNode} parent */
function all(selector, parent = document) {
  return Array.from(/** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector)));
}

const bars = all(".bars button");
const turns = all(".turn").map((element) => {
  const heading = element.querySelector("h3")?.textContent;
  const rows = all("li", element).map((row) => ({
    element: row,
    time: row.dataset.time ?? "",
    action: row.dataset.action ?? "",
    findings: (row.dataset.findings ?? "").split(" "),
    text: `${heading} ${row.textContent}`.toLowerCase(),
  }));
  return { element, rows };
});
const rows = turns.flatMap((turn) => turn.rows);

/** The index of the picked bar, or -1. */
let pickedBar = -1;
/** @type {string | undefined} */
let pickedFinding;

function applyFilters() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  const start = bars[pickedBar]?.dataset.start;
  const end = bars[pickedBar + 1]?.dataset.start;
  for (const row of rows) {
    const matches =
      wanted.every((word) => row.text.includes(word)) &&
      (!action.value || row.action === action.value) &&
      (!trouble.checked || row.element.className !== "plain") &&
      (!pickedFinding || row.findings.includes(pickedFinding)) &&
      (!start || (row.time >= start && (!end || row.time < end)));
    row.element.hidden = !matches;
  }
  for (const turn of turns) turn.element.hidden = turn.rows.every((row) => row.element.hidden);
  for (const [index, bar] of bars.entries())
    bar.setAttribute("aria-pressed", String(index === pickedBar));
  shown.value = `${rows.filter((row) => !row.element.hidden).length} of ${rows.length} shown`;
  if (start) shown.value += `, in the bar from ${start}`;
  if (pickedFinding) shown.value += ", behind one finding";
}

/** Drops every filter but these. @param {{bar?: number, finding?: string}} picked */
function showOnly({ bar = -1, finding }) {
  words.value = "";
  action.value = "";
  trouble.checked = false;
  pickedBar = bar;
  pickedFinding = finding;
  applyFilters();
  document.getElementById("records")?.scrollIntoView();
}

for (const name of Array.from(new Set(rows.map((row) => row.action))).sort())
  action.add(new Option(name, name));
for (const control of [words, action, trouble]) control.addEventListener("input", applyFilters);
for (const [index, bar] of bars.entries()) {
  bar.addEventListener("click", () => showOnly({ bar: index === pickedBar ? -1 : index }));
}
for (const button of all("[data-finding]")) {
  button.addEventListener("click", () => showOnly({ finding: button.dataset.finding }));
}
for (const link of all("article a, #clear")) link.addEventListener("click", () => showOnly({}));
applyFilters();

export {};
