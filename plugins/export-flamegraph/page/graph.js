// The flame graph, with the root at the top. Only the rows in view are drawn.

class Graph {
  static rowHeight = 20;
  static margin = 10;
  static narrowest = 0.5;

  // `onZoom` takes the functions that lead to a box, and `onHover` a box or null and the event.
  constructor(scroller, palette, { onZoom, onHover }) {
    Object.assign(this, { scroller, palette, rows: [], hovered: null });
    this.canvas = scroller.querySelector("canvas");
    scroller.addEventListener("scroll", () => this.draw());
    for (const type of ["pointermove", "pointerleave"]) {
      this.canvas.addEventListener(type, (event) => {
        const place = type === "pointermove" ? this.placeAt(event) : null;
        this.canvas.style.cursor = place ? "pointer" : "";
        if (place !== this.hovered) {
          this.hovered = place;
          this.draw();
        }
        onHover(place?.box, event);
      });
    }
    this.canvas.addEventListener("click", (event) => {
      const path = [];
      const clicked = this.placeAt(event);
      for (let place = clicked; place?.parent; place = place.parent) {
        path.unshift(place.box.fn);
      }
      if (clicked) {
        onZoom(path);
      }
    });
  }

  // Zooms in along as much of the path as exists. `matches` is a set of functions, or null.
  show(root, zoomPath, matches) {
    const width = this.scroller.clientWidth - 2 * Graph.margin;
    let focus = { box: root, x: Graph.margin, width, parent: null };
    this.rows = [[focus]];
    for (const fn of zoomPath) {
      const box = focus.box.children.find((child) => child.fn === fn);
      if (!box) {
        break;
      }
      focus = { ...focus, box, parent: focus };
      this.rows.push([focus]);
    }
    Object.assign(this, { matches, focusDepth: this.rows.length - 1, hovered: null });
    for (let row = this.rowBelow([focus]); row.length > 0; row = this.rowBelow(row)) {
      this.rows.push(row);
    }
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.canvas.parentNode.style.height =
      `${this.rows.length * Graph.rowHeight + 2 * Graph.margin}px`;
    this.draw();
  }

  // The frames that nearly all stacks start with can fill the window, and say the least.
  scrollPastTrunk() {
    const wide = 0.9 * this.rows[0][0].width;
    const trunk = this.rows.findIndex((row) => !row.some((place) => place.width > wide));
    const fillsView = trunk * Graph.rowHeight > this.scroller.clientHeight / 3;
    this.scroller.scrollTop = fillsView ? Graph.margin + (trunk - 3) * Graph.rowHeight : 0;
    this.draw();
  }

  rowBelow(row) {
    const below = [];
    for (const parent of row) {
      let x = parent.x;
      for (const box of parent.box.children) {
        const width = parent.width * box.weight / parent.box.weight;
        if (width < Graph.narrowest) {
          break;
        }
        below.push({ box, x, width, parent });
        x += width;
      }
    }
    return below;
  }

  depthAt(y) {
    return Math.floor((y + this.scroller.scrollTop - Graph.margin) / Graph.rowHeight);
  }

  placeAt({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const x = clientX - left;
    return this.rows[this.depthAt(clientY - top)]?.find(
      (place) => x >= place.x && x < place.x + place.width) ?? null;
  }

  draw() {
    const context = freshContext(this.canvas);
    const theme = Object.fromEntries(
      ["text", "faint", "muted"].map((name) => [name, themeColour(name)]));
    const last = Math.min(this.depthAt(this.canvas.clientHeight), this.rows.length - 1);
    for (let depth = Math.max(this.depthAt(0), 0); depth <= last; depth++) {
      const y = Graph.margin + depth * Graph.rowHeight - this.scroller.scrollTop;
      context.globalAlpha = depth < this.focusDepth ? 0.55 : 1;
      this.rows[depth].forEach((place) => this.drawBox(context, theme, place, y));
    }
  }

  drawBox(context, theme, { box, x, width }, y) {
    const height = Graph.rowHeight - 1;
    const passedOver = this.matches && !this.matches.has(box.fn);
    context.beginPath();
    context.roundRect(x, y, width - Math.min(1, width / 4), height, width > 8 ? 3 : 0);
    context.fillStyle = passedOver ? theme.muted : this.palette.ofBox(box);
    context.fill();
    if (box.fn === this.hovered?.box.fn) {
      context.strokeStyle = theme.text;
      context.stroke();
    }
    if (width > 30) {
      context.fillStyle = passedOver ? theme.faint : "#1d1712";
      context.fillText(Graph.shorten(context, box.fn.name, width - 10), x + 5, y + height / 2 + 0.5);
    }
  }

  static shorten(context, name, room) {
    let text = name;
    for (let length = name.length, width; (width = context.measureText(text).width) > room;) {
      length = Math.min(length - 1, Math.floor(length * room / width));
      if (length <= 0) {
        return "";
      }
      text = `${name.slice(0, length)}…`;
    }
    return text;
  }
}
