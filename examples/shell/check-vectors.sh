#!/bin/sh
# Runs verify.sh against the published vectors:  ./check-vectors.sh vectors.json
set -eu

file=$1
WEBHOOK_SECRET=$(jq -r .secret "$file")
export WEBHOOK_SECRET
field() { jq -j ".vectors[$index].$1" "$file"; }

status=0
for index in $(jq '.vectors | keys[]' "$file"); do
	timestamp=$(field timestamp)
	if field body | NOW=$timestamp "$(dirname "$0")/verify.sh" "$timestamp" "v1=$(field signature)" >/dev/null; then
		echo "ok $(field name)"
	else
		echo "FAILED $(field name)"
		status=1
	fi
done
exit $status
