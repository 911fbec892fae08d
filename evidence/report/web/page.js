"use strict";

const byId = (id) => document.getElementById(id);
const details = new Map(Object.entries(JSON.parse(byId("data").textContent)));
const panels = new Map([...document.querySelectorAll("template")].map((panel) => [panel.dataset.key, panel]));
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

function eventNode(event, open) {
  const summary = element("summary", "",
    element("time", "muted", event.time ?? ""),
    element("span", `kind ${event.kind}`, kindLabels[event.kind] ?? event.kind),
    element("code", "", event.title));
  const body = event.body ? [element("pre", "", event.body)] : [];
  const node = element("details", "", summary, ...body, element("p", "muted", event.file));
  node.open = open;
  return element("li", event.cited ? "cited" : "", node);
}

function findingNode(finding, place) {
  const parts = [element("p", "", element("b", "", finding.check ? `${finding.check}: ` : ""), finding.seen)];
  if (finding.wanted && place === 0) parts.push(element("p", "muted", `Wanted: ${finding.wanted}`));
  if (finding.call) parts.push(element("p", "", element("code", "", finding.call)));
  const exhibit = (finding.exhibit ?? []).map((event) => eventNode(event, place === 0));
  return element("div", "finding", ...parts, element("ol", "events", ...exhibit));
}

function causeNodes(cause) {
  const pill = element("span", "pill", cause.severity);
  pill.dataset.severity = cause.severity;
  return [element("h3", "", pill, " ", cause.title), element("p", "", cause.why, " ", element("i", "", cause.cure ? "Cure: " : ""), cause.cure),
    ...cause.findings.map(findingNode), element("p", "muted", cause.rest ?? "")];
}

function cellNodes(cell) {
  const facts = cell.facts.flatMap(([label, text]) =>
    [element("dt", "", label), element("dd", "", label === "Repeat" ? element("code", "", text) : text)]);
  const parts = (cell.causes ?? []).flatMap(causeNodes);
  if (cell.checks.length) {
    parts.push(element("h3", "", "Checks"), element("div", "checks", ...cell.checks.flatMap(checkNodes)));
  }
  parts.push(element("dl", "", ...facts));
  if (cell.events.length) {
    const hint = cell.events.some((event) => event.cited) ? " (UTC; a red bar marks what the verdict cites)" : " (UTC)";
    const all = element("details", "", element("summary", "", "All that happened", element("span", "muted", hint)),
      element("ol", "events timeline", ...cell.events.map((event) => eventNode(event, false))));
    all.open = !cell.causes;
    parts.push(all);
  }
  if (cell.note) parts.push(element("p", "muted", cell.note));
  return parts;
}

function show(key) {
  const cell = details.get(key);
  const panel = panels.get(key);
  if (!cell && !panel) return;
  byId("title").textContent = panel?.dataset.title ?? `${cell.slug} · ${cell.feature}`;
  byId("verdict").hidden = Boolean(panel);
  byId("verdict").textContent = cell?.label;
  byId("verdict").dataset.verdict = cell?.verdict;
  byId("content").replaceChildren(...(panel ? [panel.content.cloneNode(true)] : cellNodes(cell)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  history.replaceState(null, "", "#" + encodeURI(key));
}

function showAddressed() {
  try {
    show(decodeURIComponent(location.hash.slice(1)));
  } catch {
    // An address that was cut short names nothing.
  }
}

// said is all that the search looks through.
function said(cell) {
  cell.said ??= [cell.slug, ...cell.facts.filter(([label]) => label === "Seen").map(([, text]) => text), ...cell.checks.map((check) => check.reason),
    ...(cell.causes ?? []).flatMap((cause) => [cause.title, ...cause.findings.map((finding) => finding.seen)])].join("\n").toLowerCase();
  return cell.said;
}

function applyFilters() {
  const { text, verdict, feature, era, attention } = byId("filters").elements;
  const words = text.value.trim().toLowerCase();
  const matches = (cell) =>
    (!verdict.value || cell.verdict === verdict.value) &&
    (!feature.value || cell.feature === feature.value) &&
    said(cell).includes(words);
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
  document.querySelector("main").addEventListener("click", (event) => {
    const key = event.target.closest("[data-key]")?.dataset.key;
    if (key === undefined) return;
    event.preventDefault();
    show(key);
  });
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
