# The agent of these transcripts. It plays a transcript's own steps, if one fits,
# or else those of shop.script. It keeps its last prompt for each role and task in
# $WORK/prompts, and all the code that a test author could read in $WORK/seen.
mkdir -p "$WORK/prompts"
cat "$WORK/steps" "$TESTDATA/new/shop.script" >"$WORK/script" 2>/dev/null
if [ "$PEAR_ROLE" = test-author ]; then
	find . -name '*.js' -exec cat {} + >"$WORK/seen"
fi
tee "$WORK/prompts/$(printf %s "$PEAR_ROLE ${PEAR_TASK:-}" | cut -d' ' -f1,2 | sed 's/ $//; s/ /-/')" | pear scripted-agent "$WORK/script"
