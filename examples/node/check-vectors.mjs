// Runs verify against the published vectors:  node check-vectors.mjs vectors.json
import { readFileSync } from "node:fs";
import { verify } from "./verify.mjs";

const { secret, vectors } = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const { name, timestamp, body, signature } of vectors) {
  const headers = { "x-zapyflow-timestamp": String(timestamp), "x-zapyflow-signature": `v1=${signature}` };
  const passed = verify(secret, headers, Buffer.from(body), timestamp);
  console.log(passed ? "ok" : "FAILED", name);
  if (!passed) process.exitCode = 1;
}
