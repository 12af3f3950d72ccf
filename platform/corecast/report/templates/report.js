// Python has written every word and figure. This only sorts, searches, switches pages and draws.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent);
const [screen, company, evaluation] = $$("main");
const search = $("input[type=search]");
const STEP = 100, ERRORS_ONLY = 1;

// The file may be opened long after it was written.
function markOverdue(within) {
  if (document.body.matches(".simulated")) return;
  const today = new Date().toISOString().slice(0, 10);
  for (const mark of $$("[data-due]", within)) if (mark.dataset.due < today) mark.hidden = false;
}

const plain = (text) => text.normalize("NFKD").toUpperCase().replace(/[^\p{L}\p{N}\s]/gu, "");
const companies = [...$("template").content.children].map((row, place) => {
  const link = $("a", row), cik = row.dataset.cik;
  return { row, place, cik, anchor: link.getAttribute("href").slice(1), words: plain(`${link.textContent} ${cik}`) };
});
let sorted = companies, limit = STEP;

function list() {
  const words = plain(search.value).trim().split(/\s+/);
  const found = sorted.filter(
    (each) => words.every((word) => each.words.includes(word)) && (!$("#named").checked || "named" in each.row.dataset),
  );
  const exact = (each) => each.words.startsWith(`${words[0]} `);
  if (words[0]) found.sort((a, b) => exact(b) - exact(a));
  $("tbody", screen).replaceChildren(...found.slice(0, limit).map((each) => each.row));
  $("[role=status]").textContent = `${found.length.toLocaleString("en")} of ${companies.length.toLocaleString("en")}`;
  $("#more").hidden = found.length <= limit;
  markOverdue(screen);
}

function sortBy(header) {
  const column = header.cellIndex, first = column ? "descending" : "ascending";
  const order = header.ariaSort !== first ? first : column ? "ascending" : "descending";
  for (const each of header.parentNode.cells) each.ariaSort = each === header ? order : null;
  for (const each of companies) {
    each.key = column ? Number(each.row.cells[column].dataset.key) : each.words;
    each.tier = 2 * Number.isNaN(each.key) + each.row.matches(".stale");
  }
  const sign = order === "ascending" ? 1 : -1;
  sorted = [...companies].sort((a, b) => a.tier - b.tier || sign * ((a.key > b.key) - (a.key < b.key)));
  limit = STEP;
  list();
}

const drawings = new Map();
function draw(within) {
  // The chart library is parsed only once a page needs it.
  if (!window.vegaEmbed) new Function(`"use strict";${$("#vega").textContent}`)();
  for (const [figure, drawing] of drawings) {
    drawings.delete(figure);
    drawing.then((drawn) => drawn.finalize());
  }
  for (const figure of $$("figure", within).filter((each) => !each.closest("[hidden]"))) {
    const spec = { ...data.charts[figure.dataset.chart], ...JSON.parse(figure.dataset.own ?? "{}") };
    drawings.set(figure, vegaEmbed(figure, spec, { actions: false, renderer: "svg", logLevel: ERRORS_ONLY }));
  }
}

async function pageOf({ place }) {
  const bytes = Uint8Array.from(atob(data.pages[Math.floor(place / data.block)]), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(unpacked).json())[place % data.block];
}

function showYear(year) {
  const years = $$("article", company).map((each) => each.dataset.year);
  const shown = years.includes(year) ? year : years[0];
  for (const each of $$("[data-year]", company)) each.hidden = each.dataset.year !== shown;
  for (const each of $$("select", company)) each.value = shown;
}

const title = document.title;
let scrolled = 0, opened;
async function route(event) {
  const hash = location.hash, [name, year] = hash.slice(1).toUpperCase().split("/");
  const found = companies.find((each) => each.anchor === name || each.cik === name);
  const view = found ? company : name === "EVALUATION" ? evaluation : screen;
  if (found) {
    const page = await pageOf(found);
    if (hash !== location.hash) return;
    company.innerHTML = page;
    opened = found;
    markOverdue(company);
    showYear(year);
  } else if (view === screen && name) {
    search.value = name;
    list();
  }
  if (!screen.hidden) scrolled = scrollY;
  for (const each of $$("main")) each.hidden = each !== view;
  $$("nav a").forEach((link, n) => (link.ariaCurrent = (view === evaluation) === Boolean(n) ? "page" : null));
  document.title = `${$("h1", view).textContent} · ${title}`;
  const cameFrom = view === screen && opened?.row.isConnected && $("a", opened.row);
  if (event) (cameFrom || $("h1", view)).focus({ preventScroll: true });
  scrollTo(0, view === screen ? scrolled : 0);
  if (view !== screen) draw(view);
}

$(".controls", screen).oninput = () => ((limit = STEP), list());
search.onkeydown = (event) => {
  if (event.key === "Enter") $("tbody a", screen)?.click();
};
$("#more").onclick = () => ((limit += 5 * STEP), list());
for (const header of $$("thead th", screen)) header.onclick = () => sortBy(header);
company.onchange = ({ target }) => {
  history.replaceState(null, "", `#${opened.anchor}/${target.value}`);
  showYear(target.value);
  draw(company);
};
onkeydown = (event) => {
  if (event.key !== "/" || screen.hidden || event.target === search) return;
  event.preventDefault();
  search.select();
};
history.scrollRestoration = "manual";
onhashchange = route;
list();
route();
