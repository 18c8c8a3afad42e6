# A planner for testdata/project.txtar, and a sprint whose only story is story 1.
# The story's one assertion is that the file named in $WORK/promised exists.
case $PEAR_TASK in
'Find ambiguities') echo '{"questions": []}' ;;
'Plan the sprint') echo '{"items": [{"story": 1, "title": "Add it", "approach": "A function.", "creates": [], "modifies": [], "depends_on": [], "complexity": "low"}], "shared_components": [], "risks": []}' ;;
*) echo '{"specification": "Write it.", "assertions": [{"criterion": 0, "type": "file_exists", "target": "'"$(cat "$WORK/promised")"'", "message": "It has its file", "assertion": "{}"}]}' ;;
esac
