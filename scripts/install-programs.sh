#!/bin/sh
# Usage: install-programs.sh NAME...    (redis, nginx, wrk, postgres, zookeeper, chromium, ps)
# Installs those that are missing, and leaves no service running. Without root, they go into .tools/bin.
set -eu
scripts=$(cd "$(dirname "$0")" && pwd)
tools=$(dirname "$scripts")/.tools
PATH=$tools/bin:$PATH:/usr/sbin:/sbin:/usr/local/sbin

say() { echo "install-programs: $*" >&2; }
fail() {
  say "$@"
  exit 1
}
has() { command -v "$1" >/dev/null; }

is_installed() {
  case $1 in
  redis) has redis-server && has redis-cli ;;
  nginx | wrk | ps) has "$1" ;;
  postgres) { has postgres && has initdb; } || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 ;;
  zookeeper) has zkServer.sh || has zkServer || [ -x /usr/share/zookeeper/bin/zkServer.sh ] ;;
  chromium)
    [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome ||
      [ -d '/Applications/Google Chrome.app' ]
    ;;
  *) fail "unknown program '$1': choose from redis, nginx, wrk, postgres, zookeeper, chromium, ps" ;;
  esac
}

# Only Debian has Chromium as a plain package. Ubuntu's is a snap, and Homebrew's an application.
is_debian() { grep -qx 'ID=debian' /etc/os-release 2>/dev/null; }

# Runs a noisy command, and shows its output only if it fails.
quietly() {
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" | tail -n 20 >&2
    fail "failed: $*"
  }
}

debian_packages() {
  for name; do
    case $name in
    redis) echo redis-server ;;
    postgres) echo postgresql ;;
    ps) echo procps ;;
    chromium) echo chromium fonts-dejavu-core ;;
    *) echo "$name" ;;
    esac
  done
}

install_as_root() {
  # Debian starts a service as it installs it, unless this file says no.
  policy=/usr/sbin/policy-rc.d
  if [ -e $policy ]; then mv $policy $policy.before-seckill; fi
  trap 'rm -f $policy; if [ -e $policy.before-seckill ]; then mv $policy.before-seckill $policy; fi' EXIT
  trap 'exit 130' HUP INT TERM
  printf '#!/bin/sh\nexit 101\n' >$policy
  chmod 755 $policy

  new_services=''
  for service in redis-server nginx postgresql; do
    [ -e /etc/init.d/$service ] || new_services="$new_services $service"
  done
  quietly apt-get update
  # shellcheck disable=SC2046
  quietly env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 $(debian_packages "$@")
  # They would still start at the next boot.
  for service in $new_services; do
    [ -e "/etc/init.d/$service" ] || continue
    quietly update-rc.d "$service" disable
    quietly env DPKG_MAINTSCRIPT_PACKAGE="$service" deb-systemd-helper disable "$service.service"
  done
}

install_with_homebrew() {
  for name; do
    if [ "$name" = postgres ]; then
      quietly brew install postgresql@17
      # Homebrew leaves a versioned formula off PATH.
      mkdir -p "$tools/bin"
      for command in postgres initdb psql; do ln -sf "$(brew --prefix postgresql@17)/bin/$command" "$tools/bin/"; done
    else
      quietly brew install "$name"
    fi
  done
}

missing=''
for name; do
  if is_installed "$name"; then continue; fi
  if [ "$name" = chromium ] && ! is_debian; then
    say 'no Chromium or Chrome is installed, so the browser tests will be skipped'
  else
    missing="$missing $name"
  fi
done

if [ -n "$missing" ]; then
  # shellcheck disable=SC2086
  if has apt-get && has dpkg-deb && [ "$(id -u)" = 0 ]; then
    say "installing$missing"
    install_as_root $missing
  elif has apt-get && has dpkg-deb; then
    say "unpacking$missing into $tools"
    . "$scripts/install-without-root.sh"
    install_without_root $missing
  elif has brew; then
    say "installing$missing with Homebrew"
    install_with_homebrew $missing
  else
    fail "install these with your package manager, put them on PATH, and try again:$missing"
  fi
  for name in $missing; do is_installed "$name" || fail "$name is still missing"; done
fi

case " $* " in *' redis '*)
  if redis-server --version | grep -q ' v=[1-6]\.'; then
    say 'this Redis is older than 7.0, which Seckill needs: put a newer redis-server and redis-cli first on PATH'
  fi
  ;;
esac
