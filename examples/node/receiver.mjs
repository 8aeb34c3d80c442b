// A receiver in plain Node:  WEBHOOK_SECRET=whsec_... node receiver.mjs
// PORT picks the port. TLS_CERT and TLS_KEY name PEM files, and turn on HTTPS.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { verify } from "./verify.mjs";

const MAX_BODY_BYTES = 1024 * 1024;
const { WEBHOOK_SECRET, PORT = 3000, TLS_CERT, TLS_KEY } = process.env;
const secret = WEBHOOK_SECRET?.trim();
if (!secret) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret.");
  process.exit(2);
}

function receive(request, response) {
  const chunks = [];
  let size = 0;
  request.on("data", (chunk) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  request.on("end", () => {
    if (size > MAX_BODY_BYTES) return response.writeHead(413).end();
    const { headers } = request;
    const body = Buffer.concat(chunks);
    if (!verify(secret, headers, body)) return response.writeHead(401).end("bad signature or timestamp\n");

    // Queue JSON.parse(body) here, unless you have seen this event id before.
    console.log(`verified ${headers["x-zapyflow-event"]} ${headers["x-zapyflow-event-id"]} (${body.length} bytes)`);
    response.writeHead(204).end();
  });
}

const server = TLS_CERT
  ? https.createServer({ cert: readFileSync(TLS_CERT), key: readFileSync(TLS_KEY) }, receive)
  : http.createServer(receive);
server.listen(PORT, "127.0.0.1", () => {
  console.log(`listening on ${TLS_CERT ? "https" : "http"}://127.0.0.1:${server.address().port}/webhook`);
});
