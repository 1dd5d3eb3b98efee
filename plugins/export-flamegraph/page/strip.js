// Activity over time, in which a range can be chosen by dragging.

class Strip {
  static axisHeight = 17;
  static narrowestBar = 5;

  // `onRange` takes [first slot, slot after the last], or null for everything.
  constructor(canvas, profile, onRange) {
    Object.assign(this, { canvas, profile });
    let start = null;
    const rangeTo = ({ clientX }) => {
      const [from, to] = [Math.min(start, clientX), Math.max(start, clientX)].map((x) =>
        Math.min(Math.max(x / canvas.clientWidth, 0), 1) * profile.slotCount);
      return Math.abs(clientX - start) < 3 ? null : [Math.floor(from), Math.ceil(to)];
    };
    canvas.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      start = event.clientX;
    });
    addEventListener("pointermove", (event) => start !== null && this.draw(rangeTo(event)));
    addEventListener("pointerup", (event) => {
      if (start !== null) {
        onRange(rangeTo(event));
        start = null;
      }
    });
  }

  // `marks` tells the nodes that match the search.
  show(filter, marks) {
    let events = 0;
    this.profile.eachCell(filter, (slot, node, count) => events += count);
    // A bar with only a few samples in it would show the sampling rhythm and not the program's.
    const bars = Math.min(this.canvas.clientWidth / Strip.narrowestBar, Math.max(events / 12, 40));
    this.slotsPerBar = Math.ceil(this.profile.slotCount / bars);
    this.all = new Float64Array(Math.ceil(this.profile.slotCount / this.slotsPerBar));
    this.matched = this.all.slice();
    this.profile.eachCell(filter, (slot, node, count, weight) => {
      const bar = Math.floor(slot / this.slotsPerBar);
      this.all[bar] += weight;
      this.matched[bar] += weight * marks[node];
    });
    this.draw(filter.range);
  }

  draw(range) {
    const context = freshContext(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const slotWidth = width / this.profile.slotCount;
    const barWidth = slotWidth * this.slotsPerBar;
    const scale = (height - Strip.axisHeight - 3) / Math.max(...this.all, 1);
    for (const [weights, colour] of [[this.all, "accent"], [this.matched, "match"]]) {
      context.fillStyle = themeColour(colour);
      weights.forEach((weight, bar) => {
        const [left, right] = [bar, bar + 1].map((edge) => Math.round(edge * barWidth));
        context.fillRect(left, height, right - left - 1, -weight * scale);
      });
    }
    if (range) {
      const [left, right] = range.map((slot) => slot * slotWidth);
      context.fillStyle = themeColour("panel");
      context.globalAlpha = 0.75;
      context.fillRect(0, 0, left, height);
      context.fillRect(right, 0, width, height);
      context.globalAlpha = 1;
      context.strokeStyle = themeColour("text");
      context.strokeRect(Math.round(left) + 0.5, -1, Math.round(right - left), height + 2);
    }
    this.drawAxis(context, width);
  }

  drawAxis(context, width) {
    const spanNs = this.profile.slotCount * this.profile.slotNs;
    const leastNs = spanNs * 110 / width;
    const decade = 10 ** Math.floor(Math.log10(leastNs));
    const stepNs = [1, 2, 5, 10].map((factor) => factor * decade).find((ns) => ns >= leastNs);
    context.fillStyle = themeColour("faint");
    for (let ns = stepNs; ns < spanNs; ns += stepNs) {
      const x = Math.round(ns / spanNs * width);
      context.fillRect(x, 4, 1, Strip.axisHeight - 7);
      context.fillText(duration(ns), x + 5, Strip.axisHeight / 2 + 1);
    }
  }
}
