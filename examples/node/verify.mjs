import { createHmac, timingSafeEqual } from "node:crypto";

const TOLERANCE_SECONDS = 300;

// body is a Buffer of the bytes as they arrived. headers has lower-case names,
// as Node gives them.
export function verify(secret, headers, body, now = Date.now() / 1000) {
  const timestamp = headers["x-zapyflow-timestamp"] ?? "";
  if (!/^\d+$/.test(timestamp) || Math.abs(now - timestamp) > TOLERANCE_SECONDS) return false;

  const digest = createHmac("sha256", secret).update(`v1:${timestamp}:`).update(body).digest("hex");
  const expected = Buffer.from(`v1=${digest}`);

  // During a rotation there are several signatures, and one match is enough.
  return (headers["x-zapyflow-signature"] ?? "").split(",").some((entry) => {
    const given = Buffer.from(entry.trim());
    // timingSafeEqual throws when the lengths differ.
    return given.length === expected.length && timingSafeEqual(given, expected);
  });
}
