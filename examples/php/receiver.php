<?php
// A receiver in PHP:  WEBHOOK_SECRET=whsec_... php -S 127.0.0.1:3000 receiver.php

require __DIR__ . '/verify.php';

const MAX_BODY_BYTES = 1024 * 1024;

function answer(int $status, string $reason = ''): never
{
    http_response_code($status);
    exit($reason);
}

$secret = trim((string) getenv('WEBHOOK_SECRET'));
if ($secret === '') {
    answer(500, "Set WEBHOOK_SECRET to the endpoint's secret.\n");
}
$body = file_get_contents('php://input', length: MAX_BODY_BYTES + 1);
if (strlen($body) > MAX_BODY_BYTES) {
    answer(413);
}
$timestamp = $_SERVER['HTTP_X_ZAPYFLOW_TIMESTAMP'] ?? '';
$signatures = $_SERVER['HTTP_X_ZAPYFLOW_SIGNATURE'] ?? '';
if (!verify($secret, $timestamp, $signatures, $body, time())) {
    answer(401, "bad signature or timestamp\n");
}

// Queue json_decode($body) here, unless you have seen this event id before.
error_log(sprintf('verified %s %s (%d bytes)', $_SERVER['HTTP_X_ZAPYFLOW_EVENT'], $_SERVER['HTTP_X_ZAPYFLOW_EVENT_ID'], strlen($body)));
answer(204);
