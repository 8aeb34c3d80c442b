#!/bin/sh
# Checks a saved delivery with openssl, and exits 0 if it is good:
#
#   WEBHOOK_SECRET=whsec_... ./verify.sh TIMESTAMP SIGNATURE < body.json
#
# NOW, in Unix seconds, stands in for the clock, to check an old delivery.
# Use this by hand and not in a server: the secret shows in the process list,
# and a shell cannot compare in constant time.
set -eu

refuse() {
	echo "$1" >&2
	exit 1
}

: "${WEBHOOK_SECRET:?Set WEBHOOK_SECRET to the secret of the endpoint.}"
[ $# -eq 2 ] || refuse "usage: $0 TIMESTAMP SIGNATURE < body"
timestamp=$1
signatures=$(printf '%s' "$2" | tr -d ' \r')

case $timestamp in
'' | 0* | *[!0-9]*) refuse "the timestamp is not Unix seconds" ;;
esac
age=$((${NOW:-$(date +%s)} - timestamp))
[ "${age#-}" -le 300 ] || refuse "the timestamp is more than five minutes from now"

# The body goes through a pipe, since a variable would lose a final newline.
digest=$({ printf 'v1:%s:' "$timestamp" && cat; } | openssl dgst -sha256 -hmac "$WEBHOOK_SECRET" -r)

# During a rotation there are several signatures, and one match is enough.
case ",$signatures," in
*",v1=${digest%% *},"*) echo verified ;;
*) refuse "no signature matches" ;;
esac
