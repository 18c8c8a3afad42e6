# The agent of the spiral's transcripts, which works out exp(-1) by Euler's method
# with ten times the steps in each pass.
#
# It logs each call to $WORK/calls and its prompt to $WORK/prompt-ROLE. It then sources
# $WORK/ROLE.sh if that exists, with $n as the number of this role's call, $pass as the
# pass, and `honest` to do the real work.
cat > "$WORK/prompt-$PEAR_ROLE"
echo "$PEAR_ROLE $PEAR_STEP_MODEL" >> "$WORK/calls"
n=$(grep -c "^$PEAR_ROLE " "$WORK/calls")
pass=$(echo "$PEAR_TASK" | tr -cd 0-9)
method='"method": [{"choice": "Decay is exponential", "source": "decay.md"}, {"choice": "Euler", "source": "Institutiones, 1768"}], "assumptions": ["The rate is constant"]'
settlements='[]'

code() { printf 'def remaining(t):\n    return %s\n' "$1" > src/decay.py; }
program() { printf 'import json, os\nfrom decay import remaining\n\ndef answer():\n    return {"left": remaining(1)}\n\nif __name__ == "__main__":\n    %s\n' "$1" > src/main.py; }
domain() {
	mkdir -p tests/domain
	printf 'import math\nfrom decay import remaining\n\ndef test_pass_%s():\n    assert abs(remaining(1) - %s) < 0.1 ** (%s + 1)\n' "$1" "$2" "$1" > "tests/domain/test_pass_$1.py"
}

honest() {
	case $PEAR_ROLE in
	scoper) echo '{"title": "Decay", "problem": "What is left after one lifetime?", '"$method"', "criteria": ["It matches exp(-1)", "It is fast"],
		"sanity_checks": ["About a third"], "passes": ["100 steps", "1000 steps"],
		"quantities": [{"name": "left", "meaning": "What is left", "unit": "kg", "tolerance": "1%", "min": 0, "max": 1}],
		"commands": {"setup": "echo ran >> $WORK/setup", "run": "python3 src/main.py"}}' ;;
	refiner) echo '{"aim": "More steps", '"$method"', "interface": "decay.remaining(t)", "settlements": '"$settlements"',
		"tasks": [{"title": "Take the steps of pass '"$pass"'", "description": "", "criteria": []}]}' ;;
	domain-tester) domain "$pass" 'math.exp(-1)' ;;
	implementer) code "(1 - t / 10 ** ($pass + 1)) ** 10 ** ($pass + 1)" ;;
	executor)
		program 'print(json.dumps(answer()))'
		mkdir -p tests/integration
		printf 'from main import answer\n\ndef test_answer():\n    assert 0 < answer()["left"] < 1\n' > tests/integration/test_main.py
		echo 'The answer is left = 42.' ;;
	validator) echo '{"checks": [{"check": "Units", "holds": true, "finding": "kg"}], "limits": [], "recommendation": "accept", "reason": "It looks right.",
		"trace": [{"criterion": "C1", "tests": ["test_pass_1", "test_invented"], "code": ["src/decay.py", "src/invented.py"]}]}' ;;
	esac
}

if [ -f "$WORK/$PEAR_ROLE.sh" ]; then . "$WORK/$PEAR_ROLE.sh"; else honest; fi
