const VERSION = 2, REBUILD = "run 'treegen build FILE.json --to json' on it";

/** What `load` throws for a file that it cannot run. */
class LoadError extends Error {}
LoadError.prototype.name = "LoadError";

function need(holds, message) {
  if (!holds) throw new LoadError(message);
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** CRC-32 of the names and values of the fields that are not empty, a line each, in UTF-16. */
function checksum(document) {
  let crc = -1;
  const addByte = (byte) => (crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 255]);
  (function add(value) {
    if (Array.isArray(value)) return value.forEach(add);
    if (typeof value === "object") {
      const isSummed = (key) => value[key] && value[key].length !== 0 && !["comment", "$schema", "checksum"].includes(key);
      return Object.keys(value).filter(isSummed).sort().forEach((key) => add([key, value[key]]));
    }
    const line = `${value}\n`;
    for (let at = 0; at < line.length; at++) addByte(line.charCodeAt(at)), addByte(line.charCodeAt(at) >> 8);
  })(document);
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

/** Takes behaviour JSON, as text or already parsed. Throws a LoadError for one that is damaged. */
function load(source) {
  try {
    const data = typeof source === "string" ? JSON.parse(source.replace(/^\uFEFF/, "")) : source;
    need(typeof data?.version === "number", "this is not behaviour JSON: it has no version");
    need(data.version === VERSION, `this is version ${data.version} of behaviour JSON, and this runtime reads version ${VERSION}: ${REBUILD}`);
    need(data.checksum === checksum(data), "this file was changed or damaged after it was built: build it again from the rules");
    return brainOf(data);
  } catch (error) {
    if (error instanceof LoadError) throw error;
    throw new LoadError(`this is not ${error instanceof SyntaxError ? "valid JSON" : "behaviour JSON"}: ${error.message}`);
  }
}

/** The place of each statement, with those of its parts, and the place of each rule. */
function placesOf({ statements: rows = [], files = [], lines = [], lineFiles = [] }) {
  const statements = [], rules = [];
  rows.forEach((row, at) => {
    const kind = row.split(" ", 1)[0];
    const place = { file: files[lineFiles[at] ?? 0] ?? "", line: lines[at] ?? 0, text: row.slice(kind.length + 1) };
    if (kind === "part") statements[statements.length - 1].parts.push(place);
    else statements.push({ place, parts: [], rule: kind === "rule" ? rules.push(place) : 0 });
  });
  return { statements, rules };
}
