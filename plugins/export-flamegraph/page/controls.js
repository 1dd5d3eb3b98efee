// The page's state, and the controls that change it. Names from the profile enter the document
// through textContent only.

const byId = (id) => document.getElementById(id);

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

const profile = new Profile(JSON.parse(byId("profile").textContent));
let state = { type: 0, thread: -1, range: null, bottomUp: false, zoom: [], search: "" };
let selection = new Selection(profile, state);
let functionRows = [];

const palette = profile.baseline ? new ChangePalette() : new Palette(selection.byFunction());
const strip = new Strip(byId("strip"), profile, (range) => update({ range }));
const graph = new Graph(byId("scroller"), palette, {
  onZoom: (zoom) => update({ zoom }),
  onHover: showTooltip,
});

// Null if nothing is searched for. A pattern that is still being typed matches nothing.
function matchingFunctions(search) {
  if (search === "") {
    return null;
  }
  let test = (name) => name.toLowerCase().includes(search.toLowerCase());
  if (/^\/.+\/$/.test(search)) {
    try {
      const pattern = new RegExp(search.slice(1, -1));
      test = (name) => pattern.test(name);
    } catch {
      return new Set();
    }
  }
  return new Set(profile.functions.filter((fn) => test(fn.name)));
}

function amount(weight, count) {
  const events = `${number(count)} ${count === 1 ? "sample" : "samples"}`;
  if (profile.types[state.type]?.isTime) {
    return `${duration(weight)} in ${events}`;
  }
  return weight === count ? events : `${number(weight)} events in ${events}`;
}

function showTooltip(box, { clientX, clientY }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !box;
  if (!box) {
    return;
  }
  const { fn } = box;
  const { self, total } = functionRows[fn.id];
  const whole = selection.weight[0];
  tooltip.replaceChildren(...[
    fn.name,
    fn.kind === Kind.inlined ? `inlined, in ${fn.object}` : fn.object,
    `Here: ${percent(box.weight, whole)}, ${amount(box.weight, box.count)}`,
    profile.baseline ? `Before: ${percent(box.before, whole)}` : "",
    `Everywhere: ${percent(total, whole)} total, ${percent(self, whole)} self`,
  ].map((line) => element("div", line)));
  const above = clientY + 20 + tooltip.offsetHeight > innerHeight;
  tooltip.style.left = `${Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${above ? Math.max(clientY - tooltip.offsetHeight - 12, 0) : clientY + 20}px`;
}

// In a comparison they are the functions that changed most, among them those that are gone.
function showHottest(matches) {
  const whole = selection.weight[0];
  const rank = ({ self, change }) => profile.baseline ? Math.abs(change) : self;
  const rows = functionRows
    .filter((row) => matches ? row.total + rank(row) > 0 && matches.has(row.fn) : rank(row) > 0)
    .sort((a, b) => rank(b) - rank(a) || b.total - a.total).slice(0, 100);
  byId("hottest").replaceChildren(...rows.map((sums) => {
    const { fn, self, total, change } = sums;
    const row = element("button", "");
    row.title = fn.name;
    const last = profile.baseline
      ? (change > 0 ? "+" : "") + percent(change, whole) : percent(total, whole);
    row.append(element("span", fn.name, "name"), element("span", percent(self, whole)),
      element("span", last));
    row.style.setProperty("--colour", palette.ofBox({ fn, weight: self, before: self - change }));
    row.style.setProperty("--share", rank(sums) / Math.max(rank(rows[0]), 1));
    row.onclick = () => update({ search: `/^${fn.name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$/` });
    return row;
  }));
}

function update(change) {
  state = { ...state, ...change };
  selection = new Selection(profile, state);
  functionRows = selection.byFunction();
  const matches = matchingFunctions(state.search);
  const marks = profile.pathsThrough(matches ?? new Set());

  for (const control of ["type", "thread", "search"]) {
    byId(control).value = state[control];
  }
  byId("top-down").setAttribute("aria-pressed", !state.bottomUp);
  byId("bottom-up").setAttribute("aria-pressed", state.bottomUp);
  byId("reset").disabled = !state.range && !state.search && state.zoom.length === 0;
  byId("matched").textContent =
    matches ? percent(selection.weightOf(marks), selection.weight[0]) : "";
  const times = state.range?.map((slot) => duration(slot * profile.slotNs));
  byId("selection").textContent = (times ? `From ${times[0]} to ${times[1]}: ` : "") +
    amount(selection.weight[0], selection.count[0]);
  byId("tooltip").hidden = true;

  showHottest(matches);
  strip.show(state, marks);
  graph.show(state.bottomUp ? selection.bottomUp() : selection.topDown(), state.zoom, matches);
}

function describeProfile() {
  document.title = `${profile.title} · phost`;
  byId("title").textContent = profile.title;
  byId("summary").textContent = [
    profile.types.map((type) => type.name).join(", "),
    `${number(profile.eventCount)} samples over ${duration(profile.slotCount * profile.slotNs)}`,
    profile.incomplete > 0 && `${number(profile.incomplete)} with incomplete stacks`,
    profile.lost > 0 && `${number(profile.lost)} lost`,
  ].filter(Boolean).join(" · ");

  profile.types.forEach(({ name }, index) => byId("type").add(new Option(name, index)));
  profile.threads.forEach(({ comm, tid }, index) =>
    byId("thread").add(new Option(`${comm} ${tid}`, index)));
  byId("type").hidden = profile.types.length < 2;
  byId("thread").hidden = profile.threads.length < 2;

  const keys = profile.baseline
    ? [["Grew", 1, 0], ["Shrank", 0, 1]].map(([text, weight, before]) =>
      [text, palette.ofBox({ weight, before })])
    : palette.objects.slice(0, 6).map((object) =>
      [baseName(object) || "unknown", palette.ofObject(object)]);
  for (const [text, colour] of keys) {
    const entry = element("span", text);
    entry.style.setProperty("--colour", colour);
    byId("legend").append(entry);
  }
  if (profile.baseline) {
    document.querySelector("h2").lastChild.textContent = "Change";
  }
  if (profile.functions.some((fn) => fn.kind === Kind.inlined)) {
    byId("legend").append(element("div", "Paler boxes are inlined"));
  }
}

function restart(change) {
  update({ ...change, zoom: [] });
  graph.scrollPastTrunk();
}

const reset = () => restart({ range: null, search: "" });

byId("type").onchange = ({ target }) => update({ type: Number(target.value) });
byId("thread").onchange = ({ target }) => update({ thread: Number(target.value) });
byId("search").oninput = ({ target }) => update({ search: target.value });
byId("top-down").onclick = () => restart({ bottomUp: false });
byId("bottom-up").onclick = () => restart({ bottomUp: true });
byId("reset").onclick = reset;
addEventListener("keydown", (event) => {
  const find = event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/";
  if (event.key === "Escape") {
    reset();
  } else if (find && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
addEventListener("resize", () => update({}));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => update({}));

describeProfile();
reset();
