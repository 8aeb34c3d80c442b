// The test generates schema.d.ts from the running server, compiles this file and calls run.
import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

export async function run(baseUrl: string, key: string, receiverUrl: string) {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
  const params = { path: { workspace: "acme" } };

  const endpoint = await client.POST("/v1/workspaces/{workspace}/endpoints", {
    params,
    body: { url: receiverUrl, event_types: ["order.*"], headers: { "X-Team": "a" }, rate_limit: null },
  });
  const event = await client.POST("/v1/workspaces/{workspace}/events", {
    params: { ...params, header: { "Idempotency-Key": "from-typescript" } },
    body: { event: "order.created", data: { id: "ord_1" } },
  });
  const log = await client.GET("/v1/workspaces/{workspace}/events", { params: { ...params, query: { limit: 1 } } });
  const eventType = await client.PUT("/v1/event-types/{name}", { params: { path: { name: "orders/paid" } } });
  const refused = await client.POST("/v1/workspaces/{workspace}/events/batch", {
    params,
    // @ts-expect-error An event needs a name, and the generated types know it.
    body: { events: [{ data: 1 }] },
  });

  return {
    secret: endpoint.data?.secret satisfies string | undefined,
    recovery: endpoint.data?.recovery?.queued ?? null,
    published: event.data?.id,
    logged: log.data?.data[0].id,
    eventType: eventType.data?.name,
    refusal: refused.error?.code,
    index: refused.error?.index,
  };
}
