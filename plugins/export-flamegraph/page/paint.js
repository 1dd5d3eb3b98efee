// Colours, numbers as text, and canvases.

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const percent = (part, whole) => `${(whole > 0 ? 100 * part / whole : 0).toFixed(1)}%`;
const number = (value) => Math.round(value).toLocaleString("en-US");

function duration(ns) {
  const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([least]) => ns >= least) ??
    [1, "ns"];
  return ns === 0 ? "0" : `${Number((ns / scale).toPrecision(4))} ${unit}`;
}

// Each object has a hue, in order of how busy it is. Within it a function's shade depends on its
// name alone, and inlined functions are paler.
class Palette {
  static hues = [26, 168, 268, 335, 100, 48, 300, 135];
  static kernelHue = 215;

  constructor(rows) {
    const weights = new Map();
    const kernel = new Set();
    for (const { fn, self } of rows.filter((row) => row.fn.kind !== Kind.label)) {
      weights.set(fn.object, (weights.get(fn.object) ?? 0) + self);
      if (fn.kind === Kind.kernel) {
        kernel.add(fn.object);
      }
    }
    this.objects = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
    let next = 0;
    this.hueOf = new Map(this.objects.map((object) => [object,
      kernel.has(object) ? Palette.kernelHue : Palette.hues[next++ % Palette.hues.length]]));
    this.colours = [];
  }

  ofObject(object) {
    return this.tint(object, 0, 64);
  }

  ofBox({ fn }) {
    return this.ofFunction(fn);
  }

  ofFunction(fn) {
    return this.colours[fn.id] ??= this.shade(fn);
  }

  shade({ name, object, kind }) {
    if (kind === Kind.label) {
      return "hsl(220 16% 78%)";
    }
    let hash = 0;
    for (const character of name) {
      hash = Math.imul(hash ^ character.codePointAt(0), 0x9e3779b1) >>> 0;
    }
    const lightness = (kind === Kind.inlined ? 76 : 61) + (hash >>> 16) % 7;
    return this.tint(object, (hash >>> 24) % 25 - 12, lightness);
  }

  // To the eye greens are louder than other hues, and blues and violets darker.
  tint(object, hueShift, lightness) {
    const hue = this.hueOf.get(object);
    const [saturation, lift] = hue < 40 ? [92, 0] : hue < 200 ? [52, 0] : [80, 9];
    return `hsl(${hue + hueShift} ${saturation}% ${lightness + lift}%)`;
  }
}

// For a comparison: red for what grew, blue for what shrank, and the stronger the more it did.
class ChangePalette {
  ofBox({ weight, before }) {
    const change = (weight - before) / (Math.max(weight, before) || 1);
    const strength = Math.sqrt(Math.abs(change));
    return `hsl(${change > 0 ? 4 : 212} ${90 * strength}% ${86 - 20 * strength}%)`;
  }
}

// Clears a canvas, and gives a context that counts in CSS pixels and is sharp on any screen.
function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}
