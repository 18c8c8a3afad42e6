# A planner for testdata/project.txtar that plans whichever stories it is given.
# A story "Add X" has two assertions: that X.go exists, and that the file named in $WORK/promised does.
assertion() { echo '{"criterion": 0, "type": "file_exists", "target": "'"$1"'", "message": "It has '"$1"'", "assertion": "{}"}'; }
case $PEAR_TASK in
'Find ambiguities') echo '{"questions": []}' ;;
'Plan the sprint')
	items=$(sed -n '/The stories to plan/,/The plan so far/s/^### Story \([0-9]*\): \(.*\)/{"story": \1, "title": "Do \2", "approach": "Simply \2.", "creates": [], "modifies": [], "depends_on": [], "complexity": "low"}/p' "$WORK/prompt-planner" | paste -sd, -)
	echo '{"items": ['"$items"'], "shared_components": [], "risks": []}' ;;
*) echo '{"specification": "Write it.", "assertions": ['"$(assertion "$name.go"), $(assertion "$(cat "$WORK/promised")")"']}' ;;
esac
