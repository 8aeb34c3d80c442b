// A receiver in Express:  npm ci && WEBHOOK_SECRET=whsec_... node express.mjs
import express from "express";
import { verify } from "./verify.mjs";

const secret = process.env.WEBHOOK_SECRET?.trim();
if (!secret) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret.");
  process.exit(2);
}

const app = express();

// This route must come before express.json(), which would consume the bytes.
app.post("/webhook", express.raw({ type: "*/*", limit: "1mb" }), (request, response) => {
  const body = request.body ?? Buffer.alloc(0);
  if (!verify(secret, request.headers, body)) return response.status(401).send("bad signature or timestamp\n");

  // Queue JSON.parse(body) here, unless you have seen this event id before.
  console.log(`verified ${request.get("X-ZapyFlow-Event")} ${request.get("X-ZapyFlow-Event-Id")} (${body.length} bytes)`);
  response.sendStatus(204);
});

app.use(express.json());

const server = app.listen(process.env.PORT ?? 3000, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`listening on http://127.0.0.1:${server.address().port}/webhook`);
});
