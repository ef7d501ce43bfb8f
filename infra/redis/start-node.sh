#!/bin/sh
# Usage: start-node.sh data|lock [DIRECTIVE...]
# Becomes a Redis server in the working directory. Needs REDISCLI_AUTH (the password), and SELF (host:port).
set -eu
kind=$1
shift

# The configuration comes on standard input, so the password is on no command line, and Sentinel has no file in which
# to record a role that would be out of date by the next start.
# Replicas sign in as a user of their own: turning it off cuts a primary from them and from nobody else.
exec redis-server - <<CONF
$(cat "$(dirname "$0")/$kind.conf")
bind ${SELF%:*}
port ${SELF##*:}
requirepass "$REDISCLI_AUTH"
user replication on ">$REDISCLI_AUTH" +psync +replconf +ping
masteruser replication
masterauth "$REDISCLI_AUTH"
$(printf '%s\n' "$@")
CONF
