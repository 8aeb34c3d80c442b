<?php

const TOLERANCE_SECONDS = 300;

// $body is the bytes as they arrived: $request->getContent() in Laravel and Symfony.
function verify(string $secret, string $timestamp, string $signatures, string $body, int $now): bool
{
    if (!ctype_digit($timestamp) || abs($now - (int) $timestamp) > TOLERANCE_SECONDS) {
        return false;
    }
    $expected = 'v1=' . hash_hmac('sha256', "v1:$timestamp:$body", $secret);

    // During a rotation there are several signatures, and one match is enough.
    foreach (explode(',', $signatures) as $entry) {
        if (hash_equals($expected, trim($entry))) {
            return true;
        }
    }
    return false;
}
