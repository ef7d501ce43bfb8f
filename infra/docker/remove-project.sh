#!/bin/sh
# Usage: remove-project.sh NAME
# Removes a compose project's containers, networks and volumes. Unlike `compose down`, it needs no compose file.
label=label=com.docker.compose.project=${1:?}

for _ in 1 2 3; do
  # shellcheck disable=SC2046
  {
    docker rm --force --volumes $(docker ps --all --quiet --filter "$label")
    docker network rm $(docker network ls --quiet --filter "$label")
    docker volume rm $(docker volume ls --quiet --filter "$label")
  } >/dev/null 2>&1
  # The engine may have been in the middle of making one.
  left=$(docker ps --all --quiet --filter "$label" && docker network ls --quiet --filter "$label" &&
    docker volume ls --quiet --filter "$label") || exit 1
  [ -n "$left" ] || exit 0
  sleep 1
done
echo "still there: $left" >&2
exit 1
