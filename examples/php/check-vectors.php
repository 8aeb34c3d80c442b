<?php
// Runs verify against the published vectors:  php check-vectors.php vectors.json

require __DIR__ . '/verify.php';

$published = json_decode(file_get_contents($argv[1]), flags: JSON_THROW_ON_ERROR);
$status = 0;
foreach ($published->vectors as $vector) {
    $passed = verify($published->secret, (string) $vector->timestamp, "v1=$vector->signature", $vector->body, $vector->timestamp);
    echo $passed ? 'ok' : 'FAILED', " $vector->name\n";
    $status = $passed ? $status : 1;
}
exit($status);
