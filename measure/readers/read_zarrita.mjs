// zarrita.js. serving.py describes the jobs and the answers.
import { createInterface } from "node:readline";
import FileSystemStore from "@zarrita/storage/fs";
import * as zarr from "zarrita";

// A value as JSON text. JSON.stringify has no big integers, and Python reads 1e21 as a float.
function spelled(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "number") return JSON.stringify(value ?? null);
  if (Number.isNaN(value)) return '"nan"';
  if (!Number.isFinite(value)) return value > 0 ? '"inf"' : '"-inf"';
  return value.toExponential();
}

// A result may have any strides.
function inCOrder({ data, shape, stride }) {
  let offsets = [0];
  shape.forEach((length, axis) => {
    offsets = offsets.flatMap((at) => Array.from({ length }, (_, i) => at + i * stride[axis]));
  });
  return offsets.map((at) => (data.get ? data.get(at) : data[at]));
}

async function read({ root, groups, arrays }) {
  const top = zarr.root(new FileSystemStore(root));
  const lists = [];
  for (const path of groups) await zarr.open(top.resolve(path), { kind: "group" });
  for (const [path, selections] of Object.entries(arrays)) {
    const array = await zarr.open(top.resolve(path), { kind: "array" });
    for (const selection of selections) {
      const result = await zarr.get(array, selection.map((bounds) => zarr.slice(...bounds)));
      lists.push(`[${(selection.length ? inCOrder(result) : [result]).map(spelled)}]`);
    }
  }
  return `{"values": [${lists}]}`;
}

process.on("unhandledRejection", () => {}); // after one chunk has failed, the others may too
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  console.log(await read(JSON.parse(line)).catch((error) => JSON.stringify({ error: `${error}` })));
}
