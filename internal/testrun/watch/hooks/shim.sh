#!/bin/sh
# Stands first on PATH under a program's name. It reads no variable of Pear's, as a task runner may have dropped those.
home=HOME_PATH
name=${0##*/}

# A version manager's own shim may come back here, in the same process, to find the system's program.
case ${PEAR_TRIED-} in "$$:"*) ;; *) PEAR_TRIED=$$: ;; esac
real= tried= rest=$PATH:
while [ -n "$rest" ] && [ -z "$real" ]; do
  program=${rest%%:*}/$name
  rest=${rest#*:}
  [ -f "$program" ] && [ -x "$program" ] && ! [ "$program" -ef "$0" ] || continue
  case $PEAR_TRIED in *":$program:"*) tried=$program ;; *) real=$program ;; esac
done
real=${real:-$tried}
export PEAR_TRIED="$PEAR_TRIED$real:"

# A command that sets one of these for its runner has thrown Pear's hook out.
case ${NODE_OPTIONS-} in *"$home"*) ;; *) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$home/hook.cjs\"" ;; esac
case ${PYTHONPATH-} in *"$home"*) ;; *) export PYTHONPATH="$home/python${PYTHONPATH:+:$PYTHONPATH}" ;; esac

case "$name $* " in
node*" --test "*) /bin/sh "$home/meet.sh" "$name" 1 "$real" "$@" && exit ;;
node* | python*) ;; # Their hooks know better what they are about to run.
*) /bin/sh "$home/meet.sh" "$name" 1 "${real:-$name}" "$@" && exit ;;
esac
if [ -z "$real" ]; then
  echo "sh: $name: not found" >&2
  exit 127
fi
exec "$real" "$@"
