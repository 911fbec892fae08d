"use strict";

const byId = (id) => document.getElementById(id);
const details = new Map(Object.entries(JSON.parse(byId("data").textContent)));
const dialog = byId("detail");

// Everything is built with append, which never reads a string as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function checkNodes(check) {
  const pill = element("span", "pill", check.label);
  pill.dataset.verdict = check.verdict;
  return [pill, element("b", "", check.name), element("span", "", check.reason)];
}

const kindLabels = { sent: "MCP →", received: "MCP ←" };

function eventNode(event) {
  const summary = element("summary", "",
    element("time", "muted", event.time ?? "no time"),
    element("span", `kind ${event.kind}`, kindLabels[event.kind] ?? event.kind),
    element("code", "", event.title));
  const body = event.body ? [element("pre", "", event.body)] : [];
  return element("li", event.cited ? "cited" : "", element("details", "", summary, ...body, element("p", "muted", event.file)));
}

function show(key) {
  const cell = details.get(key);
  if (!cell) return;
  byId("title").textContent = `${cell.slug} · ${cell.feature}`;
  byId("verdict").textContent = cell.label;
  byId("verdict").dataset.verdict = cell.verdict;
  const facts = cell.facts.flatMap(([label, text]) =>
    [element("dt", "", label), element("dd", "", label === "Repeat" ? element("code", "", text) : text)]);
  const parts = [element("dl", "", ...facts)];
  if (cell.checks.length) {
    parts.push(element("h3", "", "Checks"), element("div", "checks", ...cell.checks.flatMap(checkNodes)));
  }
  if (cell.events.length) {
    const hint = cell.events.some((event) => event.cited) ? " (UTC; a red bar marks what the verdict cites)" : " (UTC)";
    parts.push(element("h3", "", "What happened", element("span", "muted", hint)), element("ol", "events", ...cell.events.map(eventNode)));
  }
  if (cell.note) parts.push(element("p", "muted", cell.note));
  byId("content").replaceChildren(...parts);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  history.replaceState(null, "", "#" + encodeURI(key));
}

function showAddressed() {
  show([...details.keys()].find((key) => "#" + encodeURI(key) === location.hash));
}

function applyFilters() {
  const { text, verdict, feature, era, attention } = byId("filters").elements;
  const words = text.value.trim().toLowerCase();
  const matches = (cell) =>
    (!verdict.value || cell.verdict === verdict.value) &&
    (!feature.value || cell.feature === feature.value) &&
    (cell.slug.toLowerCase().includes(words) || cell.facts.some(([label, fact]) => ["Seen", "Findings"].includes(label) && fact.toLowerCase().includes(words)));
  const rows = [...document.querySelectorAll("tr[data-slug]")];
  for (const row of rows) {
    // A row with no cell at all must still show when nothing asks about cells.
    let found = !verdict.value && !feature.value && row.dataset.slug.toLowerCase().includes(words);
    for (const button of row.querySelectorAll("button")) {
      const match = matches(details.get(button.dataset.key));
      button.classList.toggle("dim", !match);
      found ||= match;
    }
    row.hidden = !found || (era.value !== "" && row.parentNode.dataset.era !== era.value) ||
      (attention.checked && !("attention" in row.dataset));
  }
  for (const group of byId("grid").tBodies) group.hidden = !group.querySelector("tr[data-slug]:not([hidden])");
  const shown = rows.filter((row) => !row.hidden).length;
  byId("shown").textContent = `${shown} of ${rows.length} shown`;
  byId("nothing").hidden = shown > 0;
}

if (byId("grid")) {
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("grid").addEventListener("click", (event) => show(event.target.closest("button")?.dataset.key));
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog && event.clientX < dialog.getBoundingClientRect().left) dialog.close();
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open) history.replaceState(null, "", location.href.split("#")[0]);
  });
  addEventListener("hashchange", showAddressed);
  addEventListener("pageshow", applyFilters);
  showAddressed();
}
