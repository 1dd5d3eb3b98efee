// Loaded before the page's own script. Acts on the page as a user does, and sees what it draws.

const seen = [];
const print = (...values) => seen.push(values.join(" "));
addEventListener("error", (event) => print("error:", event.message));

// The text that the graph shows now, and where.
let labels = [];
const { fillText, scale } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.scale = function (...values) {
  labels = this.canvas.id === "graph" ? [] : labels;
  scale.apply(this, values);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  if (this.canvas.id === "graph") {
    labels.push({ text, x, y });
  }
  fillText.call(this, text, x, y);
};

const part = (id) => document.getElementById(id);
const drawn = () => labels.map((label) => label.text).join(",");
const textOf = (id) => part(id).innerText.split("\n").filter(Boolean).join("|");

function point(id, type, x, y) {
  const { left, top } = part(id).getBoundingClientRect();
  part(id).dispatchEvent(
    new PointerEvent(type, { clientX: left + x, clientY: top + y, bubbles: true }));
}

function pointAt(text, type) {
  const { x, y } = labels.find((label) => label.text.startsWith(text));
  point("graph", type, x, y);
}

// The ends are fractions of the strip's width.
function drag(from, to) {
  point("strip", "pointerdown", from * part("strip").clientWidth, 20);
  point("strip", "pointerup", to * part("strip").clientWidth, 20);
}

function enter(id, value) {
  part(id).value = value;
  ["input", "change"].forEach((type) => part(id).dispatchEvent(new Event(type)));
}

function act(steps) {
  addEventListener("load", () => {
    try {
      steps();
    } finally {
      document.body.textContent = `SEEN:${encodeURIComponent(seen.join("\n"))}:`;
    }
  });
}
