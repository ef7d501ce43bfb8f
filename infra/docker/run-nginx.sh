#!/bin/sh
# Becomes nginx in a compose container. nginx looks a name up only when it loads its configuration, so a loop beside it
# follows the replicas' addresses, and the files that the setup service writes.
set -eu
setup=$(dirname "$0")
# A reload closes clients' idle connections. A replica that merely restarts has its address back sooner than this.
forget_seconds=5

rm -rf /run/seckill
mkdir -m 755 /run/seckill /run/seckill/seen
cd /run/seckill

# Brings the configuration up to date, and succeeds if that changed it.
refresh() {
  before=$(cat ./*.conf 2>/dev/null || :)
  for address in $(timeout 1 getent ahostsv4 replica | cut -d ' ' -f 1); do touch "seen/$address"; done
  find seen -type f ! -newermt "$forget_seconds seconds ago" -delete
  cp "$setup"/*.conf .
  # As the setup service wrote it, replicas.conf names 127.0.0.1, which refuses at once: right while no replica is up.
  if [ -n "$(ls seen)" ]; then
    for seen in seen/*; do sed "s/127.0.0.1/${seen#seen/}/" "$setup/replicas.conf"; done >replicas.conf
  fi
  [ "$(cat ./*.conf)" != "$before" ]
}

refresh
while sleep 1; do
  if refresh; then kill -s HUP $$; fi
done &
exec nginx -p ./ -c nginx.conf
