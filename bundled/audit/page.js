// Filters the table of records. It only hides rows: logged text is never written into the page.

const words = /** @type {HTMLInputElement} */ (document.getElementById("words"));
const action = /** @type {HTMLSelectElement} */ (document.getElementById("action"));
const trouble = /** @type {HTMLInputElement} */ (document.getElementById("trouble"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const bars = Array.from(/** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll(".bars button")));
const elements = /** @type {NodeListOf<HTMLTableRowElement>} */ (document.querySelectorAll("#records tbody tr"));

const rows = Array.from(elements, (element) => {
  const cells = Array.from(element.cells, (cell) => cell.textContent ?? "");
  return { element, time: cells[0], action: cells[1], text: cells.join(" ").toLowerCase() };
});

/** The index of the picked bar, or -1. */
let picked = -1;

function applyFilters() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  const start = bars[picked]?.dataset.start;
  const end = bars[picked + 1]?.dataset.start;
  let count = 0;
  for (const row of rows) {
    const matches =
      wanted.every((word) => row.text.includes(word)) &&
      (!action.value || row.action === action.value) &&
      (!trouble.checked || row.element.className !== "plain") &&
      (!start || (row.time >= start && (!end || row.time < end)));
    row.element.hidden = !matches;
    count += Number(matches);
  }
  shown.value = `${count} of ${rows.length} shown${start ? `, in the bar from ${start}` : ""}`;
}

/** @param {number} index */
function toggleBar(index) {
  picked = picked === index ? -1 : index;
  bars.forEach((bar, each) => bar.setAttribute("aria-pressed", String(each === picked)));
  applyFilters();
  if (picked >= 0) document.getElementById("records")?.scrollIntoView();
}

for (const name of Array.from(new Set(rows.map((row) => row.action))).sort()) action.add(new Option(name, name));
for (const control of [words, action, trouble]) control.addEventListener("input", applyFilters);
bars.forEach((bar, index) => bar.addEventListener("click", () => toggleBar(index)));
applyFilters();

export {};
