# reach.sh WORDS approves or skips gate after gate, until one whose question holds WORDS.
while status=$(pear status --json); do
	case $status in
	*"$1"*) exit ;;
	*'"approve"'*) pear answer approve ;;
	*) pear answer skip ;;
	esac
	[ $? = 3 ] || exit 1
done
exit 1
