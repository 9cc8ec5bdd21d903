// Shows the run after `current` numbered steps. Text from the run is only ever set as text.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const lastNumber = run.steps.length - run.setUp;
const stepped = [...document.querySelectorAll("#plot [data-step]")];
let current = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function show(number) {
  current = Math.max(0, Math.min(lastNumber, number));
  const done = run.steps.slice(0, run.setUp + current);
  const step = current > 0 ? done.at(-1) : null;
  const flying = run.messages.filter(
    ({ sent, ended }) => sent < done.length && (ended === null || ended >= done.length),
  );
  showControls();
  showNarration(step, done);
  showPlot(step, done, flying);
  showProcesses(step, done);
  showInFlight(flying);
}

function showControls() {
  byId("slider").value = current;
  byId("first").ariaDisabled = byId("back").ariaDisabled = current === 0;
  byId("next").ariaDisabled = byId("last").ariaDisabled = current === lastNumber;
  const list = byId("steps");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const item = list.children[current];
  item.ariaCurrent = "step";
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}

function showNarration(step, done) {
  const time = step?.at ? `, at ${step.at}` : "";
  const told = step ? [step] : done.filter(({ silent }) => !silent);
  byId("position").textContent = step ? `Step ${current} of ${lastNumber}${time}` : "The start";
  byId("text").textContent = told.map(({ text }) => text).join("; ") || "nothing has happened yet";
  byId("note").textContent = (step ? [step] : done).flatMap(({ note }) => note ?? []).join(" ");
}

function showPlot(step, done, flying) {
  for (const part of stepped) part.classList.toggle("future", part.dataset.step >= done.length);
  const ended = current === lastNumber;
  const now = Math.max(0, ...done.map(({ x }) => x));
  byId("past").setAttribute("width", ended ? "100%" : now + 6);
  byId("cursor").style.cssText = step ? `translate: ${step.x}px ${step.y}px` : "display: none";
  byId("packets").replaceChildren(...(ended ? [] : flying.map((message) => packet(message, now))));
  const scroller = byId("scroller");
  const target = ended ? scroller.scrollWidth : (step?.x ?? 0) - scroller.clientWidth / 2;
  scroller.scrollTo({ left: target });
}

// A dot on a message's arrow, as far along as the run has come.
function packet({ line: [x1, y1, x2, y2], colour }, now) {
  const share = Math.max(0.14, Math.min(0.86, (now - x1) / (x2 - x1 || 1)));
  const dot = document.createElementNS(byId("plot").namespaceURI, "circle");
  dot.setAttribute("cx", x1 + share * (x2 - x1));
  dot.setAttribute("cy", y1 + share * (y2 - y1));
  dot.setAttribute("r", 4.5);
  dot.setAttribute("fill", colour);
  return dot;
}

function showProcesses(step, done) {
  document.querySelectorAll(".process").forEach((row, node) => {
    const own = done.filter((step) => step.node === node);
    const states = [run.initialStates[node], ...own.map(({ state }) => state)];
    const active = step?.node === node;
    const conditions = own.at(-1)?.conditions.length ? own.at(-1).conditions : ["idle"];
    row.classList.toggle("active", active);
    row.querySelector(".conditions").replaceChildren(...conditions.map((c) => element("i", c, c)));
    row.querySelector(".state").replaceChildren(...changes(states.at(active ? -2 : -1), states.at(-1)));
  });
}

// The state `after`, with the fields that were not in `before` marked.
function changes(before, after) {
  const withoutTypeName = (state) => state.replace(/^\w+ \{ (.*) \}$/s, "$1");
  const fields = (state) => withoutTypeName(state).split(/(, |\{ | \})/);
  const old = new Set([...fields(before), ", ", "{ ", " }", ""]);
  return fields(after).map((field) => (old.has(field) ? field : element("mark", field)));
}

function showInFlight(flying) {
  const items = flying.map(({ route, text, colour }) => {
    const item = element("li", "");
    item.append(element("b", route), " ", element("code", text));
    item.style.color = colour;
    return item;
  });
  byId("in-flight").replaceChildren(...items);
}

function listSteps() {
  const steps = [{ text: "the start" }, ...run.steps.slice(run.setUp)];
  steps.forEach(({ text, at }, number) => {
    const button = element("button", "");
    button.append(element("b", number || ""), element("span", text), element("small", at ?? ""));
    button.tabIndex = -1;
    button.onclick = () => show(number);
    byId("steps").appendChild(element("li", "")).append(button);
  });
}

// The bars are drawn twice: faintly in full, and over that in colour as far as the run has come.
function splitBars() {
  const bars = document.querySelector(".bars");
  const faint = bars.cloneNode(true);
  faint.classList.add("future");
  bars.before(faint);
  bars.setAttribute("clip-path", "url(#so-far)");
}

// A small diagram grows into a wide window. A large one keeps its size, and scrolls.
function fitDiagram() {
  const { width, height } = byId("plot");
  const diagram = document.querySelector(".diagram");
  const room = diagram.parentElement.clientWidth - 160;
  const fitting = Math.min(room / width.baseVal.value, 340 / height.baseVal.value);
  diagram.style.zoom = Math.max(1, Math.min(fitting, 1.4));
}

const moves = {
  first: () => 0,
  back: () => current - 1,
  next: () => current + 1,
  last: () => lastNumber,
};
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };

for (const [id, move] of Object.entries(moves)) byId(id).onclick = () => show(move());
for (const mark of document.querySelectorAll(".mark")) {
  mark.onclick = () => show(Number(mark.dataset.step) + 1 - run.setUp);
}
byId("slider").max = lastNumber;
byId("slider").oninput = (event) => show(event.target.valueAsNumber);
document.addEventListener("keydown", (event) => {
  const move = moves[keys[event.key]];
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(move());
});

window.addEventListener("resize", fitDiagram);

fitDiagram();
splitBars();
listSteps();
show(0);
