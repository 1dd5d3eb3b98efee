// usage: node perfetto-query.js UI-FOLDER TRACE SQL
// Loads a trace into the engine of Perfetto's web page, and prints the text cells of a query, one to
// a line. Fails if the engine finds fault with the trace.
const fs = require("node:fs");
const vm = require("node:vm");
const [folder, trace, sql] = process.argv.slice(2);

// The engine speaks protobuf: TraceProcessorRpc, in Perfetto's trace_processor.proto.
const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
const number = (tag, n) => Buffer.from([...varint(tag * 8), ...varint(n)]);
const nested = (tag, ...parts) => {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([...varint(tag * 8 + 2), ...varint(body.length)]), body]);
};

// The nested fields that a path of tags leads to.
function* fields(bytes, tag, ...path) {
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
  while (at < bytes.length) {
    const [key, length] = [next(), next()];
    const body = key % 8 === 2 ? bytes.subarray(at, (at += length)) : undefined;
    if (key === tag * 8 + 2) yield* path.length ? fields(body, ...path) : [body];
  }
}

// The engine expects to be a web worker.
Object.assign(globalThis, {
  self: globalThis,
  location: { href: "" },
  importScripts() {},
  XMLHttpRequest: class {
    open(_, name) { this.response = fs.readFileSync(`${folder}/${name}`); }
    send() {}
  },
});
vm.runInThisContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"));
const replies = [];
const port = { postMessage: (bytes) => replies.push(bytes) };
self.onmessage({ data: port });

function call(method, ...parts) {
  port.onmessage({ data: nested(1, number(2, method), ...parts) });
  const reply = Buffer.concat(replies.splice(0));
  for (const error of [...fields(reply, 1, 201, 2), ...fields(reply, 1, 203, 2)]) {
    if (error.length) throw new Error(error);
  }
  return Buffer.concat([...fields(reply, 1, 203, 3, 5)]).toString().replaceAll("\0", "\n");
}
const query = (text) => call(3, nested(103, nested(1, Buffer.from(text))));

setImmediate(() => {
  call(1, nested(101, fs.readFileSync(trace)));
  call(2);
  const faults = query("select name from stats where severity != 'info' and value > 0");
  if (faults) throw new Error(faults);
  process.stdout.write(query(sql));
});
