# Tells Pear that a program is about to start, and does what Pear says; see call.go.
#
#     sh meet.sh NAME COUNT WORD...
#
# The words are the whole command, of which COUNT come before the program's own
# arguments. It succeeds if Pear has dealt with the program, which must then not start.
call=${0%/*}/calls/$$
printf '%s\0' "$(pwd -P)" "$@" > "$call.args" || exit
# Not every env has -0: that of macOS 12 lacks it.
env -0 > "$call.env" 2> /dev/null ||
  awk 'BEGIN { for (name in ENVIRON) printf "%s=%s\036", name, ENVIRON[name] }' | LC_ALL=C tr '\036' '\000' > "$call.env" || exit
mkfifo "$call.orders" "$call.output" || exit
echo $$ > "${0%/*}/bell"
exec 8< "$call.orders"
while read -r order <&8; do
  case $order in
  done) exit 0 ;;
  proceed) exit 1 ;;
  esac
  /bin/sh "$call.run" 8<&-
  printf '\n%s %s\n' "$order" $? > "$call.output"
done
exit 1
