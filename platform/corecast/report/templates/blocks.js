// Lays out the parts of a page (see model.py). Words only ever become text nodes.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent);
const today = new Date().toISOString().slice(0, 10);
const ERRORS_ONLY = 1;

function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

// A link to a CIK goes by the company's ticker.
const address = (link) => link.replace(/^#(\d+)/, (all, cik) => `#${byCik.get(+cik)?.anchor ?? cik}`);
const linked = (link, ...words) => (link ? el("a", { href: address(link) }, ...words) : words);
const withCode = (words) => words.split(/`((?:corecast|--)[^`]*)`/).map((part, n) => (n % 2 ? el("code", {}, part) : part));

function twoLines(words) {
  const [first, ...rest] = words.split("\n");
  return [first.trim(), rest.length ? el("small", {}, rest.join(" ")) : null];
}

function waterfall(lines) {
  const ends = lines.flatMap((line) => line.bar ?? []);
  const low = Math.min(...ends), size = Math.max(...ends) - low || 1;
  if (!ends.length) return () => null;
  return ({ bar, strong }) => {
    const mark = bar && el(`span.${strong ? "total" : bar[1] >= bar[0] ? "up" : "down"}`);
    if (bar) mark.style.marginLeft = `${(100 * (Math.min(...bar) - low)) / size}%`;
    if (bar) mark.style.width = `${(100 * Math.abs(bar[1] - bar[0])) / size}%`;
    return el("td.bar", {}, mark);
  };
}

const BLOCKS = {
  Text: ({ words, tone = "plain", link, after }) =>
    el(tone === "heading" ? "h3" : `p.${tone}`, { hidden: after >= today }, withCode(words), link && [" ", linked(link, "Open the filing")]),
  Figures: ({ items }) =>
    el("dl.figures", {}, items.map(([label, figure, remark]) => el("div", {}, el("dt", {}, label), el("dd", {}, el("b", {}, figure), remark)))),
  Terms: ({ items }) =>
    el("dl.terms", {}, items.map(([term, meaning]) => el("div", {}, el("dt", {}, term), " ", el("dd", {}, meaning)))),
  Beside: ({ left, right }) => el("div.pair", {}, [left, right].map((side) => el("div", {}, blocks(side)))),
  Section: ({ title, blocks: parts }) => el("section.card", {}, el("h2", {}, title), blocks(parts)),
  Chart: ({ name, about, datasets }) => {
    const spec = { ...data.charts[name], ...(datasets && { datasets }) };
    return [el("figure", { spec, ariaLabel: about || name }), about && el("p.note", {}, about)];
  },
  Choice: ({ options }) => {
    const select = el("select", { ariaLabel: "Period" }, options.map(({ key, title }) => el("option", { value: key }, title)));
    const shown = el("article");
    const choose = (key) => {
      const option = options.find((each) => each.key === key);
      select.value = (option ?? options[0]).key;
      const missing = key && !option && BLOCKS.Text({ tone: "warning", words: `There is no bridge for ${key}. This is the newest.` });
      shown.replaceChildren(...[missing, ...blocks((option ?? options[0]).blocks)].filter(Boolean));
    };
    return el("div.choice", { choose }, select, shown);
  },
  Grid: ({ headers, lines, links = [], across }) => {
    const bar = waterfall(lines), isWide = headers.length > 0;
    const head = headers.map((words, n) => el("th", { scope: "col" }, linked(links[n], twoLines(words))));
    const rows = lines.map((line) => {
      const [name, ...cells] = line.cells, details = (line.details ?? []).map((words) => el("small.detail", {}, words));
      const first = el(`th.${name.startsWith(" ") ? "inset" : ""}`, { scope: "row" }, linked(line.link, twoLines(name)));
      if (!cells.length) first.colSpan = headers.length;
      const under = details.length > 0 && el("tr.under", {}, el("td", { colSpan: headers.length || 3 }, details));
      return [el(`tr.${line.strong ? "strong" : ""}`, {}, first, bar(line), cells.map((words) => el(words.includes(" to ") ? "td.range" : "td", {}, twoLines(words)))), under];
    });
    const table = el(`table.${isWide ? "" : "bridge"}`, {}, isWide && el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
    if (across) table.style.maxWidth = `${200 + 150 * headers.length}px`;
    const isNamed = lines.some(({ cells }) => cells[0].includes("\n"));
    return el(`div.scroll.${across ? "across" : isNamed ? "named" : ""}`, { tabIndex: 0 }, table);
  },
};
const blocks = (parts) => parts.flatMap((part) => BLOCKS[part.kind](part)).filter(Boolean);

let drawings = [];
function draw(within) {
  for (const drawing of drawings) drawing.then((drawn) => drawn.finalize());
  for (const table of $$(".across", within)) table.scrollLeft = table.scrollWidth;
  const figures = $$("figure", within);
  // The chart library is parsed only once a page needs it.
  if (figures.length && !window.vegaEmbed) new Function(`"use strict";${$("#vega").textContent}`)();
  drawings = figures.map((figure) => vegaEmbed(figure, figure.spec, { actions: false, renderer: "svg", logLevel: ERRORS_ONLY }));
}
