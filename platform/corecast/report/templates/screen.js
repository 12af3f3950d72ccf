// The screen. All its state is in the address: #?q=…&industry=…&only=…&pe=5~20&sort=-pe&watch=AAPL,KO
const screen = $("#screen"), form = $("form", screen);
const { columns, values } = data.screen;
const STEP = 50, SAVED = "corecast watchlist";
const plain = (text) => text.normalize("NFKD").toUpperCase().replace(/[.'’\p{M}]/gu, "").replace(/[^\p{L}\p{N}]+/gu, " ").trim();
const companies = values.cik.map((cik, place) => {
  const ticker = plain(values.ticker[place] ?? "").replaceAll(" ", ""), name = plain(values.name[place] ?? "");
  return { cik, place, ticker, name, anchor: values.anchor[place], words: ` ${ticker} ${name}` };
});
const byCik = new Map(companies.map((each) => [each.cik, each]));
let state = new URLSearchParams(), watched = new Set(), found = [], limit = STEP;

const formats = [0, 1, 2, 3].map((n) => new Intl.NumberFormat("en", { minimumFractionDigits: n, maximumFractionDigits: n, signDisplay: "negative" }));
const fixed = (value, decimals) => formats[decimals].format(value);
const months = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const UNITS = {  // `scale` turns what is typed into what is stored
  millions: { scale: 1e6, spell: (x) => fixed(x / 1e6, Math.abs(x) >= 1e8 || !x ? 0 : Math.abs(x) >= 1e6 ? 1 : 3) },
  share: { scale: 0.01, sign: "%", spell: (x) => `${fixed(100 * x, 1)}%` },
  chance: { scale: 0.01, sign: "%", spell: (x) => (x > 0.99 ? ">99%" : x < 0.01 ? "<1%" : `${fixed(100 * x, 0)}%`) },
  change: { scale: 0.01, sign: "%", spell: (x) => `${x > 0 ? "+" : ""}${fixed(100 * x, 1)}%` },
  dollars: { scale: 1, spell: (x) => fixed(x, 2) },
  multiple: { scale: 1, spell: (x) => fixed(x, 1) },
  date: { spell: (x) => months.format(new Date(x)) },
  text: { spell: (x) => x },
};
const unitOf = (name) => UNITS[columns[name].unit];
const titleOf = (name) => `${columns[name].title}, ${columns[name].under}${unitOf(name).sign ? ", %" : ""}`;
const isColumn = (name) => Object.hasOwn(columns, name);
const filtered = () => [...new Set([...data.screen.filters, ...[...state.keys()].filter(isColumn)])];
const sortOf = () => [(state.get("sort") ?? "").replace(/^-/, ""), state.get("sort")?.startsWith("-") ? -1 : 1];

// 0 for the company's own ticker or CIK, up to 3 for words that start those of its name; or null
function rank(company, query) {
  const joined = query.replaceAll(" ", "");
  if (company.ticker === joined || company.cik === Number(joined.replace(/^CIK/, ""))) return 0;
  if (company.name.startsWith(query)) return 1;
  if (company.ticker.startsWith(joined)) return 2;
  return query.split(" ").every((word) => company.words.includes(` ${word}`)) ? 3 : null;
}

function* conditions() {
  const [industry, only] = [state.get("industry"), state.get("only")];
  if (industry) yield ({ place }) => values.industry[place] === industry;
  if (only) yield ({ place, anchor }) => (only === "named" ? values.named[place] : watched.has(anchor));
  for (const name of filtered()) {
    const column = values[name], { scale } = unitOf(name);
    const [low, high] = `${state.get(name) ?? ""}~`.split("~").map((end) => (end ? (scale ? end * scale : end) : null));
    if (low === null && high === null) continue;
    if (columns[name].unit === "text") yield ({ place }) => column[place]?.includes(low?.toLowerCase());
    else yield ({ place }) => column[place] !== null && (low === null || column[place] >= low) && (high === null || column[place] <= high);
  }
}

function find() {
  const tests = [...conditions()], query = plain(state.get("q") ?? ""), [name, sign] = sortOf();
  for (const each of companies) each.rank = query ? rank(each, query) : 0;
  found = companies.filter((each) => each.rank !== null && tests.every((test) => test(each)));
  const column = isColumn(name) || name === "anchor" ? values[name] : null;
  const tier = ({ place }) => 2 * (column[place] === null) + values.stale[place];
  const order = (a, b) => sign * ((column[a.place] > column[b.place]) - (column[a.place] < column[b.place]));
  found.sort((a, b) => !!a.rank - !!b.rank || (column ? tier(a) - tier(b) || order(a, b) : a.rank - b.rank));
}

function rowOf({ cik, place, anchor }, names) {
  const isOverdue = values.stale[place] || (!document.body.matches(".simulated") && values.next_due[place] < today);
  const star = el("button.star", { ariaLabel: `Watch ${anchor}`, ariaPressed: watched.has(anchor), value: anchor });
  const link = el("a", { href: `#${anchor}` }, values.ticker[place] ?? `CIK ${cik}`, " ", el("small", {}, values.name[place]));
  const cells = names.map((name) => {
    const { spell } = unitOf(name), value = values[name][place], low = values[`${name}_lo80`]?.[place] ?? null;
    const range = low !== null && el("small", {}, `${spell(low)} to ${spell(values[`${name}_hi80`][place])}`);
    return el("td", {}, value === null ? "–" : spell(value), range, name === "period_end" && isOverdue && el("span.badge", {}, "stale"));
  });
  return el(`tr.${values.stale[place] ? "stale" : ""}`, {}, el("th", { scope: "row" }, el("div", {}, star, link)), cells);
}

function list() {
  const [sorted, sign] = sortOf();
  $("#clear").hidden = [...state.keys()].every((name) => name === "watch");
  const names = [...new Set([...data.screen.shown, ...filtered(), sorted].filter(isColumn))];
  const headers = ["anchor", ...names].map((name) => {
    const { title, under } = columns[name] ?? { title: "Company" };
    const ariaSort = name === sorted ? (sign > 0 ? "ascending" : "descending") : null;
    return el("th", { scope: "col", ariaSort }, el("button", { value: name }, title, el("small", {}, under)));
  });
  $("thead", screen).replaceChildren(el("tr", {}, headers));
  $("tbody", screen).replaceChildren(...found.slice(0, limit).map((each) => rowOf(each, names)));
  $("[role=status]", screen).textContent = `${fixed(found.length, 0)} of ${fixed(companies.length, 0)} companies`;
  $("#none").hidden = found.length > 0 || !companies.length;
  $(".more", screen).hidden = found.length <= limit;
}

function showFilters() {
  for (const name of ["q", "industry", "only"]) form.elements[name].value = state.get(name) ?? "";
  const filters = filtered().map((name) => {
    const { unit } = columns[name], ends = (state.get(name) ?? "").split("~");
    const inputs = (unit === "text" ? ["has"] : ["min", "max"]).map((end, n) =>
      el("input", { type: unitOf(name).scale ? "number" : unit, step: "any", name, placeholder: end, ariaLabel: `${titleOf(name)}: ${end}`, value: ends[n] ?? "" }));
    const remove = !data.screen.filters.includes(name) &&
      el("button.quiet", { type: "button", ariaLabel: `Remove ${titleOf(name)}`, onclick: () => (update(name, ""), showFilters()) }, "×");
    return el("div.filter", {}, el("span", {}, titleOf(name)), inputs, remove);
  });
  $("#filters").replaceChildren(...filters);
}

function update(name, value) {
  if (value) state.set(name, value);
  else state.delete(name);
  const query = `${state}`.replaceAll("%2C", ",").replaceAll("%7E", "~");
  history.replaceState(null, "", ($("nav a").hash = query ? `#?${query}` : "#"));
  if (name !== "watch") limit = STEP;
  find();
  list();
  if (name !== "watch") $(".card", screen).scrollTop = 0;
}

// A link's watchlist goes before the one that this browser has kept.
function openScreen(query) {
  state = new URLSearchParams(query);
  let kept = "";
  try { kept = localStorage.getItem(SAVED) ?? ""; } catch { /* Storage is turned off. */ }
  watched = new Set((state.get("watch") ?? kept).toUpperCase().split(",").filter(Boolean));
  if (watched.size) state.set("watch", [...watched].join(","));
  $("nav a").hash = query ? `#?${query}` : "#";
  showFilters();
  find();
  list();
}

function download() {
  const names = data.screen.exported, marks = document.body.matches(".simulated") ? ["simulated"] : [];
  // As in `corecast export`, text that a spreadsheet would run gets a ' before it.
  const quoted = (x) => (typeof x === "string" ? `"${x.replace(/^(\s*[=+\-@]|[\t\r])/, "'$1").replaceAll('"', '""')}"` : x);
  const rows = found.map(({ place }) => [...names.map((name) => quoted(values[name][place])), ...marks.map(() => true)]);
  const file = new Blob([[[...names, ...marks], ...rows].map((row) => `${row.join(",")}\n`).join("")], { type: "text/csv" });
  el("a", { href: URL.createObjectURL(file), download: "corecast-screen.csv" }).click();
}

const industries = [...new Set(values.industry.filter(Boolean))].sort();
form.elements.industry.append(...industries.map((name) => el("option", {}, name)));
$("#add").append(...Object.keys(columns).map((name) => el("option", { value: name }, titleOf(name))));
form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (target.id === "add") {
    const name = target.value;
    target.value = "";
    update(name, state.get(name) ?? "~");
    showFilters();
    $(`[name=${name}]`, form).focus();
  } else {
    update(target.name, $$(`[name=${target.name}]`, form).map((each) => each.value).join("~"));
  }
};
form.elements.q.onkeydown = (event) => {
  if (event.key === "Enter") $("tbody a", screen)?.click();
};
$("table", screen).onclick = ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { value } = button;
  if (button.matches(".star")) {
    if (!watched.delete(value)) watched.add(value);
    try { localStorage.setItem(SAVED, [...watched].join(",")); } catch { /* The address still holds it. */ }
    update("watch", [...watched].join(","));
  } else {
    const orders = value === "anchor" ? [value, `-${value}`] : [`-${value}`, value];
    update("sort", orders[Number(state.get("sort") === orders[0])]);
  }
  $$("button", screen).find((each) => each.value === value)?.focus({ preventScroll: true });
};
$(".more", screen).onclick = () => ((limit += 10 * STEP), list());
$("#download").onclick = download;
$("#clear").onclick = () => {
  state = new URLSearchParams(watched.size ? { watch: state.get("watch") } : {});
  update("q", "");
  showFilters();
};
onbeforeprint = () => screen.hidden || ((limit = Infinity), list());
onafterprint = () => ((limit = STEP), list());
