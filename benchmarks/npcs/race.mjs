import { readFileSync } from "node:fs";

export function rowsOf(file, width) {
  const numbers = new Float32Array(new Uint8Array(readFileSync(new URL(file, import.meta.url))).buffer);
  return Array.from({ length: numbers.length / width }, (_, row) => [...numbers.subarray(row * width, (row + 1) * width)]);
}

export function race(count, ...sides) {
  const best = [Infinity, Infinity], results = [[], []];
  for (let round = 0; round < +process.argv[2]; round++) {
    sides.forEach((side, index) => {
      const start = performance.now();
      side(results[index]);
      best[index] = Math.min(best[index], (performance.now() - start) / 1000 / count);
    });
  }
  if (results[0].filter((result, row) => result !== results[1][row]).length > count / 1000) throw new Error("the sides disagree");
  console.log(best.join(" "));
}
