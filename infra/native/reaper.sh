# Cleans up after an owner that died without the chance to. Reads "add|drop group|parent|folder|project VALUE" lines
# until the owner's end of the pipe closes, which the kernel does even after kill -9.
trap '' HUP INT TERM
set -f
IFS='
'
left=''
while IFS=' ' read -r verb item; do
  if [ "$verb" = add ]; then
    left="$left$item$IFS"
  else
    kept=''
    for entry in $left; do [ "$entry" = "$item" ] || kept="$kept$entry$IFS"; done
    left=$kept
  fi
done

for entry in $left; do
  case $entry in
  'group '*) kill -s KILL -- "-${entry#group }" ;;
  'parent '*) kill -s QUIT "${entry#parent }" && kill -s CONT "${entry#parent }" ;;
  esac
done
for entry in $left; do
  case $entry in 'project '*) sh "$(dirname "$0")/../docker/remove-project.sh" "${entry#project }" ;; esac
  # A process that is still dying may add a file while its folder is being removed.
  case $entry in 'folder '*) rm -rf -- "${entry#folder }" || { sleep 1; rm -rf -- "${entry#folder }"; } ;; esac
done
