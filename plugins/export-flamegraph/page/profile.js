// The embedded profile, and the sums over a part of it.
//
// `functions` holds [name, object, kind]. `nodes` is the call tree, two numbers a node: how far
// back its parent is, and its function. `cells` has six numbers a sum: the slots of time since the
// previous cell, type, thread, node, count and weight. In a comparison, `baseline` holds
// [type, node, weight] for the earlier recording.

const Kind = { label: 0, user: 1, inlined: 2, kernel: 3 };

class Profile {
  constructor(data) {
    Object.assign(this, data);
    this.functions = data.functions.map(([name, object, kind], id) => (
      { id, name, object: data.objects[object], kind }));
    this.parents = Uint32Array.from(
      { length: data.nodes.length / 2 }, (_, node) => node - data.nodes[2 * node]);
    this.children = Array.from(this.parents, () => []);
    this.parents.forEach((parent, node) => node > 0 && this.children[parent].push(node));
    this.slotCount = 1;
    this.eventCount = 0;
    for (let at = 0; at < this.cells.length; at += 6) {
      this.slotCount += this.cells[at];
      this.eventCount += this.cells[at + 4];
    }
  }

  functionAt(node) {
    return this.functions[this.nodes[2 * node + 1]];
  }

  // Calls visit(slot, node, count, weight) for the cells of a type and a thread, or -1 for all.
  eachCell({ type, thread }, visit) {
    const cells = this.cells;
    for (let at = 0, slot = 0; at < cells.length; at += 6) {
      slot += cells[at];
      if (cells[at + 1] === type && (thread < 0 || cells[at + 2] === thread)) {
        visit(slot, cells[at + 3], cells[at + 4], cells[at + 5]);
      }
    }
  }

  // For each node, 1 if a function of the set is on the path to it.
  pathsThrough(functions) {
    const marks = new Uint8Array(this.parents.length);
    for (let node = 1; node < marks.length; node++) {
      marks[node] = marks[this.parents[node]] || functions.has(this.functionAt(node));
    }
    return marks;
  }
}

// A function in one calling context, as the graph draws it. Its children are found when asked for.
// `before` is its weight in the baseline.
class Box {
  constructor(fn, weight, count, before, findChildren) {
    Object.assign(this, { fn, weight, count, before, findChildren });
  }

  get children() {
    this.found ??= this.findChildren().sort(
      (a, b) => b.weight - a.weight || a.fn.id - b.fn.id);
    return this.found;
  }
}

// The sums for one type, thread and range of slots.
class Selection {
  constructor(profile, filter) {
    this.profile = profile;
    const [from, to] = filter.range ?? [0, Infinity];
    this.ownWeight = new Float64Array(profile.parents.length);
    this.ownCount = new Float64Array(profile.parents.length);
    profile.eachCell(filter, (slot, node, count, weight) => {
      if (slot >= from && slot < to) {
        this.ownWeight[node] += weight;
        this.ownCount[node] += count;
      }
    });
    this.weight = this.withDescendants(this.ownWeight);
    this.count = this.withDescendants(this.ownCount);
    this.ownBefore = this.scaledBaseline(filter.type);
    this.before = this.withDescendants(this.ownBefore);
  }

  // By node. It adds up to this selection's weight, so that it is shares that are compared.
  scaledBaseline(wanted) {
    const own = new Float64Array(this.weight.length);
    const entries = this.profile.baseline?.filter(([type]) => type === wanted) ?? [];
    const whole = entries.reduce((total, [, , weight]) => total + weight, 0);
    entries.forEach(([, node, weight]) => own[node] += weight * this.weight[0] / (whole || 1));
    return own;
  }

  withDescendants(own) {
    const sums = own.slice();
    for (let node = sums.length - 1; node > 0; node--) {
      sums[this.profile.parents[node]] += sums[node];
    }
    return sums;
  }

  topDown(node = 0) {
    return new Box(this.profile.functionAt(node), this.weight[node], this.count[node],
      this.before[node], () => this.profile.children[node].filter((child) => this.weight[child] > 0)
        .map((child) => this.topDown(child)));
  }

  bottomUp() {
    const walks = [];
    this.ownWeight.forEach((weight, leaf) =>
      weight + this.ownBefore[leaf] > 0 && walks.push({ leaf, next: leaf }));
    return this.callersBox(this.profile.functionAt(0), walks);
  }

  // Each walk goes from a leaf towards the root, and has reached the function `fn`.
  callersBox(fn, walks) {
    const sum = (values) => walks.reduce((total, { leaf }) => total + values[leaf], 0);
    return new Box(fn, sum(this.ownWeight), sum(this.ownCount), sum(this.ownBefore), () => {
      const groups = new Map();
      for (const { leaf, next } of walks.filter((walk) => walk.next !== 0)) {
        const caller = this.profile.functionAt(next);
        if (!groups.has(caller)) {
          groups.set(caller, []);
        }
        groups.get(caller).push({ leaf, next: this.profile.parents[next] });
      }
      return Array.from(groups, ([caller, group]) => this.callersBox(caller, group));
    });
  }

  weightOf(marks) {
    return this.ownWeight.reduce((total, weight, node) => total + weight * marks[node], 0);
  }

  // {fn, self, total, change} for each function, by id. A recursive call counts once in the total.
  // `change` is that of `self` since the baseline.
  byFunction() {
    const rows = this.profile.functions.map((fn) => (
      { fn, self: 0, total: 0, change: 0, active: 0 }));
    for (const pending = [0]; pending.length > 0;) {
      const node = pending.pop();
      if (node < 0) {
        rows[this.profile.functionAt(~node).id].active--;
      } else if (this.weight[node] + this.before[node] > 0) {
        const row = rows[this.profile.functionAt(node).id];
        row.self += this.ownWeight[node];
        row.change += this.ownWeight[node] - this.ownBefore[node];
        row.total += row.active++ === 0 ? this.weight[node] : 0;
        pending.push(~node);
        this.profile.children[node].forEach((child) => pending.push(child));
      }
    }
    return rows;
  }
}
