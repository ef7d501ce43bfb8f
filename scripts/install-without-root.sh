# Part of install-programs.sh. Unpacks Debian's or Ubuntu's packages under .tools/root, and writes a launcher for each
# command into .tools/bin.
root=$tools/root

# apt checks signatures and works out dependencies as ever, with its lists and downloads in a folder of ours.
own_apt() {
  apt-get -o Dir::State::lists="$tools/apt/lists" -o Dir::Cache="$tools/apt" -o Debug::NoLocking=1 "$@"
}

unpack() {
  mkdir -p "$tools/apt/lists/partial" "$tools/apt/archives/partial" "$root" "$tools/bin"
  quietly own_apt update
  quietly own_apt install -y --download-only --no-install-recommends "$@"
  for package in "$tools"/apt/archives/*.deb; do
    # A C library works only with its own loader, so the system's stays.
    case ${package##*/} in libc6_*) ;; *) dpkg-deb -x "$package" "$root" ;; esac
  done
  rm -rf "$tools/apt"

  # Links such as Java's to /etc/java-* must lead to what was unpacked.
  find "$root" -type l -lname '/*' | while IFS= read -r link; do
    target=$root$(readlink "$link")
    if [ -e "$target" ]; then ln -sfnr "$target" "$link"; fi
  done
}

# launcher NAME COMMAND [SETUP]. In the last two, $root is the unpacked tree, wherever the checkout lies by then.
launcher() {
  cat >"$tools/bin/$1" <<LAUNCHER
#!/bin/sh
root=\$(cd "\$(dirname "\$0")/../root" && pwd)
for libraries in "\$root"/lib/*-linux-* "\$root"/usr/lib/*-linux-* "\$root"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="\$libraries\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
done
${3:-}
exec $2
LAUNCHER
  chmod 755 "$tools/bin/$1"
}

# The first of these paths that was unpacked or that the system has, as a launcher names it.
locate() {
  for pattern; do
    for path in "$root"$pattern; do [ ! -x "$path" ] || { echo "\"\$root\"${path#"$root"}" && return; }; done
    for path in $pattern; do [ ! -x "$path" ] || { echo "$path" && return; }; done
  done
  fail "no package held $1"
}

# plain_launcher NAME FOLDER [OTHER_FOLDER]
plain_launcher() {
  program=$(locate "$2/$1" ${3:+"$3/$1"})
  launcher "$1" "$program \"\$@\""
}

# shellcheck disable=SC2016
write_launchers() {
  case $1 in
  redis)
    # redis-server is a link to a file of redis-tools, which the system may have had already.
    [ -e "$root/usr/bin/redis-check-rdb" ] || ln -s /usr/bin/redis-check-rdb "$root/usr/bin/"
    plain_launcher redis-server /usr/bin
    plain_launcher redis-cli /usr/bin
    ;;
  nginx) plain_launcher nginx /usr/sbin ;;
  wrk) plain_launcher wrk /usr/bin ;;
  ps) plain_launcher ps /usr/bin /bin ;;
  postgres) for command in postgres initdb psql; do plain_launcher $command '/usr/lib/postgresql/*/bin'; done ;;
  zookeeper)
    # Debian's own script and the jar's manifest name absolute paths. This takes `start-foreground FILE`.
    java=$(locate '/usr/lib/jvm/*/bin/java')
    launcher zkServer.sh "$java"' $SERVER_JVMFLAGS org.apache.zookeeper.server.quorum.QuorumPeerMain "$2"' \
      'export CLASSPATH="$root/usr/share/java/*:/usr/share/java/*"'
    ;;
  chromium)
    echo '<fontconfig><dir prefix="relative">usr/share/fonts</dir><dir>/usr/share/fonts</dir></fontconfig>' \
      >"$root/fonts.conf"
    launcher chromium '"$root"/usr/lib/chromium/chromium "$@"' 'export FONTCONFIG_FILE="$root/fonts.conf"'
    ;;
  esac
}

install_without_root() {
  # shellcheck disable=SC2046
  unpack $(debian_packages "$@")
  for name; do write_launchers "$name"; done
}
