// Asks the server and shows its answers. Users' text enters the page only as text nodes.

import { chart } from "./chart.js";

const QUANTIFIERS = ["coverage", "purity"];
// From the most lenient to the strictest.
const CHOICES = ["some", "many", "most", "almost all", "all"];
const SHOWN_TERMS = 6, SAMPLES = 6, SAMPLE_WORDS = 3, PAUSE_MS = 150;

const $ = (id) => document.getElementById(id);
const figure = (value) => value.toFixed(2);
const counted = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const listed = (names) => new Intl.ListFormat("en").format(names.map((name) => `\u2068${name}\u2069`));

let token = "", model, shown, timer, pending;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function button(text, onclick) {
  return Object.assign(element("button", "chip", element("bdi", "", text)), { type: "button", onclick });
}

function say(id, text) {
  Object.assign($(id), { textContent: text ?? "", hidden: !text });
}

async function call(path, body, signal) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(path, { ...request, headers, signal }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (response.status === 401) {
    $("sign-in").hidden = false;
    $("token").focus();
    throw new Error(token && "That token is wrong.");
  }
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function start() {
  try {
    showModel(await call("model"));
  } catch (error) {
    return say("problem", error.message);
  }
  $("sign-in").hidden = true;
  document.querySelector("main").hidden = false;
  $("text").focus();
  ask();
}

function showModel(described) {
  for (const name of QUANTIFIERS) {
    if (!model || $(name).value === model[name]) $(name).value = described[name];
    const choose = (phrase) => () => { $(name).value = phrase; ask(); };
    const phrases = new Set([...CHOICES, described[name]]);
    $(`${name}-choices`).replaceChildren(...[...phrases].map((phrase) => button(phrase, choose(phrase))));
    $(name).placeholder = described[name];
  }
  model = described;
  const learnt = model.report.documents ? `, learnt from ${counted(model.report.documents, "document", "documents")}` : "";
  const rough = model.report.calibrated_at ? "" : ". The model is uncalibrated, so its figures are rough.";
  $("about").textContent = counted(model.categories.length, "category", "categories") + learnt + rough;
  const typical = Object.entries(model.report.telling_terms)
    .filter(([, terms]) => terms.length)
    .sort(([a], [b]) => model.report.support[b] - model.report.support[a]);
  const add = (terms) => () => {
    $("text").value = [$("text").value.trimEnd(), ...terms.slice(0, SAMPLE_WORDS)].join(" ").trimStart();
    ask();
  };
  $("sample-buttons").replaceChildren(...typical.slice(0, SAMPLES).map(([name, terms]) => button(name, add(terms))));
  $("samples").hidden = !typical.length;
}

async function ask() {
  clearTimeout(timer);
  pending?.abort();
  const { signal } = (pending = new AbortController());
  // The page shows what the model itself says, whatever name the server gives to "no label".
  const request = { text: $("text").value.toWellFormed?.() ?? $("text").value, other: null };
  for (const name of QUANTIFIERS) {
    const phrase = $(name).value.trim() || model[name];
    if (phrase !== model[name]) request[name] = phrase;
    for (const choice of $(`${name}-choices`).children) choice.setAttribute("aria-pressed", choice.textContent === phrase);
  }
  const problems = {};
  let answer;
  // A quantifier that cannot be read gives way to the model's own, so that the labels still follow the text.
  while (!answer && !problems.problem) {
    try {
      answer = await call("explain", request, signal);
    } catch (error) {
      const name = QUANTIFIERS.find((each) => each in request && error.message.startsWith(`${each}: `));
      problems[name ?? "problem"] = name ? error.message.slice(name.length + 2) : error.message || " ";
      delete request[name];
    }
  }
  if (signal.aborted) return;
  say("problem", problems.problem?.trim());
  for (const name of QUANTIFIERS) {
    say(`${name}-problem`, problems[name]);
    $(name).setAttribute("aria-invalid", name in problems);
  }
  show(request.text.trim() ? answer : undefined);
  if (answer && answer.loaded_at !== model.loaded_at) call("model").then(showModel, () => {});
}

function show(answer) {
  shown = answer;
  const labels = answer?.labels ?? [];
  $("labels").replaceChildren(
    ...labels.map((name) => element("li", "", element("bdi", "", name), " ", element("small", "", figure(answer.scores[name])))),
    ...(labels.length ? [] : [element("li", "none", answer ? "No label" : "None yet")]),
  );
  say("review", answer?.needs_review && `A person should check this one: ${answer.review_reason}.`);
  say("sentence", answer?.sentence);
  $("reasons").hidden = !answer?.categories.length;
  $("figures").hidden = $("reasons").hidden || !model.report.calibrated_at;
  const shares = Object.entries(model.report.sources).map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
  say("shares", shares.length > 1 && `The model fuses several sources. Over all texts, their weights (Shapley values) are: ${shares.join(", ")}.`);
  $("drawn").hidden = !answer?.cut.rank;
  say("cut", answer && cutInWords(answer));
  if (!answer) return;
  $("probability").textContent = figure(answer.probability);
  $("confidence").textContent = figure(answer.confidence);
  $("evidence").replaceChildren(...answer.categories.map(evidence));
  $("ranks").replaceChildren(...answer.cut.ranks.map((each) => {
    const cells = [each.rank, each.category, ...[each.degree, each.coverage, each.purity, each.truth].map(figure)];
    return element("tr", each.rank <= answer.cut.rank ? "kept" : "", ...cells.map((cell) => element("td", "", cell)));
  }));
  draw();
}

function cutInWords({ cut, labels }) {
  if (!cut.rank) return "No category has a degree above 0, so there is nothing to cut.";
  const words = `These quantifiers cut at r = ${cut.rank}, and keep ${listed(cut.labels)}.`;
  const same = labels.length === cut.rank && cut.labels.every((name) => labels.includes(name));
  return same ? words : `${words} The model itself gives ${labels.length ? listed(labels) : "no label"}.`;
}

function bar(name, share, text, className) {
  const fill = element("span", "fill");
  fill.style.width = `${100 * share}%`;
  return element("li", className, element("bdi", "", name), element("span", "track", fill), element("span", "value", text));
}

function evidence(category) {
  const verdict = `${category.chosen ? "chosen" : "not chosen"}, degree ${figure(category.degree)}`;
  const block = element("article", category.chosen ? "chosen" : "",
    element("h3", "", element("bdi", "", category.category), " ", element("small", "", verdict)));
  const sources = Object.entries(category.sources);
  if (sources.length > 1) {
    block.append(element("h4", "", `Degree by source; ${category.decided_by} weighed most`), element("ul", "bars sources", ...sources.map(([name, degree]) =>
      bar(name, degree, figure(degree), name === category.decided_by ? "decisive" : ""))));
  }
  const terms = category.terms.slice(0, SHOWN_TERMS);
  const most = Math.max(...shown.categories.map((each) => Math.abs(each.terms[0]?.contribution ?? 0)));
  if (terms.length) {
    block.append(element("h4", "", "Words for and against"), element("ul", "bars terms", ...terms.map(({ term, contribution }) => {
      const size = Math.abs(contribution), against = contribution < 0;
      return bar(term, size / most, (against ? "−" : "+") + size.toFixed(most < 0.1 ? 3 : 2), against ? "against" : "");
    })));
  } else if (sources.length < 2) {
    block.append(element("p", "hint", "No word of the text counts for it or against it."));
  }
  return block;
}

function draw() {
  if (shown?.cut.rank) $("chart").replaceChildren(chart(shown.cut, $("chart").clientWidth));
}

for (const id of ["text", ...QUANTIFIERS]) {
  $(id).addEventListener("input", () => {
    clearTimeout(timer);
    // A phrase is wrong until it is whole, so it gets longer to be typed.
    timer = setTimeout(ask, id === "text" ? PAUSE_MS : 3 * PAUSE_MS);
  });
}
$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token = $("token").value.trim();
  start();
});
addEventListener("resize", draw);
start();
