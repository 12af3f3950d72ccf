// Which view the address asks for: the screen, the changes, the evaluation or a company.
const changes = $("#changes"), page = $("#page"), title = document.title;
const isRead = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
const MONTH_MS = 30 * 864e5;
let scrolled = [0, 0], opened, reported;

async function unpack(selector, place = 0) {
  await isRead;
  const bytes = Uint8Array.from(atob($$(selector)[place].textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function listChanges(limit = STEP) {
  const { since, watched: only } = $("form", changes).elements;
  const lines = reported.found
    .filter(([cik, filed]) => filed >= since.value && (!only.checked || watched.has(byCik.get(cik).anchor)))
    .map(([, , line]) => line);
  $(".card > div", changes).replaceChildren(BLOCKS.Grid({ headers: reported.headers, lines: lines.slice(0, limit) }));
  $("[role=status]", changes).textContent = `${fixed(lines.length, 0)} ${lines.length === 1 ? "report" : "reports"}`;
  Object.assign($(".more", changes), { hidden: lines.length <= limit, onclick: () => listChanges(limit + 10 * STEP) });
}

async function openChanges(query) {
  const asked = new URLSearchParams(query), { since, watched: only } = $("form", changes).elements;
  reported ??= await unpack("#reported");
  since.value = asked.get("since") ?? (since.max && new Date(new Date(since.max) - MONTH_MS).toISOString().slice(0, 10));
  only.checked = asked.has("watch");
  if (asked.get("watch")) watched = new Set(asked.get("watch").toUpperCase().split(","));
  listChanges();
}

function showPage({ title, blocks: parts }) {
  page.replaceChildren(el("h1", { tabIndex: -1 }, title), ...blocks(parts));
}

async function route(event) {
  const hash = location.hash, [path, query = ""] = hash.slice(1).split("?");
  const [name, period] = path.toUpperCase().split("/");
  const company = companies.find((each) => each.anchor === name) ?? byCik.get(Number(name || NaN));
  const view = company || name === "EVALUATION" ? page : name === "CHANGES" ? changes : screen;
  const isNew = view === page && (page.hidden || company !== opened);
  if (!screen.hidden) scrolled = [scrollY, $(".card", screen).scrollTop];
  if (view === screen && !(event && query && hash === $("nav a").hash)) openScreen(name ? `q=${path}` : query);
  if (view === changes) await openChanges(query);
  if (isNew) {
    const content = company ? (await unpack(".pack", Math.floor(company.place / data.pack)))[company.place % data.pack] : data.evaluation;
    await isRead;
    if (hash === location.hash) showPage(content);
  }
  if (hash !== location.hash) return;

  for (const each of $$("main")) each.hidden = each !== view;
  const tab = view === changes ? 1 : view === page && !company ? 2 : 0;
  $$("nav a").forEach((link, n) => (link.ariaCurrent = n === tab ? "page" : null));
  $("#who").textContent = company ? $("h1", page).textContent : "";  // for a reader who has scrolled down
  document.title = `${$("h1", view).textContent} · ${title}`;
  const cameFrom = view === screen && opened && $$("tbody a", screen).find((link) => link.hash === `#${opened.anchor}`);
  if (event) (cameFrom || $("h1", view)).focus({ preventScroll: true });
  scrollTo(0, view === screen ? scrolled[0] : 0);
  $(".card", screen).scrollTop = scrolled[1];
  if (view !== page) return;
  opened = company;
  const choice = $(".choice", page);
  choice?.choose(period);
  if (isNew) draw(page);
  if (period) choice?.closest("section").scrollIntoView();
}

page.onchange = ({ target }) => {
  history.replaceState(null, "", `#${opened.anchor}/${target.value}`);
  target.parentNode.choose(target.value);
};
$("form", changes).oninput = ({ currentTarget: { elements } }) => {
  history.replaceState(null, "", `#changes?since=${elements.since.value}${elements.watched.checked ? `&watch=${[...watched]}` : ""}`);
  listChanges();
};
$("form", changes).onsubmit = form.onsubmit;
onkeydown = (event) => {
  if (event.key !== "/" || screen.hidden || event.target.matches("input")) return;
  event.preventDefault();
  form.elements.q.select();
};
history.scrollRestoration = "manual";
onhashchange = route;
if (/^#[^?]/.test(location.hash)) openScreen("");  // for the watchlist
route();
