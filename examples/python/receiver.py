"""A receiver in plain Python:  WEBHOOK_SECRET=whsec_... python3 receiver.py"""

import hmac
import os
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOLERANCE_SECONDS = 300
MAX_BODY_BYTES = 1024 * 1024
SECRET = os.environ.get("WEBHOOK_SECRET", "").strip()


def verify(secret: str, timestamp: str, signatures: str, body: bytes, now: float) -> bool:
    """body is the bytes as they arrived: request.get_data() in Flask, request.body in Django."""
    if not re.fullmatch("[0-9]{1,18}", timestamp) or abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    digest = hmac.new(secret.encode(), f"v1:{timestamp}:".encode() + body, "sha256").hexdigest()
    # During a rotation there are several signatures, and one match is enough.
    # They are compared as bytes, since compare_digest raises on text beyond ASCII.
    return any(hmac.compare_digest(entry.strip().encode(), f"v1={digest}".encode()) for entry in signatures.split(","))


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return self.send_error(411)
        if int(length) > MAX_BODY_BYTES:
            return self.send_error(413)
        body = self.rfile.read(int(length))
        timestamp = self.headers.get("X-ZapyFlow-Timestamp", "")
        signatures = self.headers.get("X-ZapyFlow-Signature", "")
        if not verify(SECRET, timestamp, signatures, body, time.time()):
            return self.send_error(401, "bad signature or timestamp")

        # Queue json.loads(body) here, unless you have seen this event id before.
        event, event_id = self.headers["X-ZapyFlow-Event"], self.headers["X-ZapyFlow-Event-Id"]
        print(f"verified {event} {event_id} ({len(body)} bytes)", flush=True)
        self.send_response(204)
        self.end_headers()


if __name__ == "__main__":
    if not SECRET:
        sys.exit("Set WEBHOOK_SECRET to the endpoint's secret.")
    server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 3000))), Receiver)
    print(f"listening on http://127.0.0.1:{server.server_port}/webhook", flush=True)
    server.serve_forever()
