# What each suite of scripts/test runs. They run side by side, on a build/ that none of them changes.
# A suite with no function here is pytest on the folder of its name in tests/.
# shellcheck shell=bash disable=SC2154

# with_lock LOCK COMMAND...: for what two suites share.
with_lock() (
    flock 8 && "${@:2}"
) 8>".tools/$1.lock"

# run_check FOLDER: ctest counts programs, so add up the tests that Check ran inside them.
run_check() {
    local status=0 log=$1/Testing/Temporary/LastTest.log
    rm -f "$log"
    ctest --test-dir "$1" -j "$jobs" --timeout 600 --no-tests=error --output-on-failure || status=$?
    awk -F '[ ,]+' '/^[0-9]+%: Checks: / { all += $3; bad += $5 + $7; empty += !$3 }
        END { printf "Check: %d passed, %d failed\n", all - bad, bad + empty; exit empty > 0 }' \
        "$log" && return $status
}

run_pytest() {
    scripts/env "$python_home/bin/pytest" "$@"
}

run_node_tests() {
    scripts/env node --test --test-reporter=spec --test-timeout=180000 "$@"
}

suite_core() {
    run_check build
}

suite_sanitize() {
    local status=0
    configure build-sanitize CMAKE_BUILD_TYPE=Debug CMAKE_C_FLAGS=-O1 MEMPIN_TESTS=ON \
        MEMPIN_WERROR=ON MEMPIN_SANITIZE=address,undefined && compile build-sanitize || return
    # The sanitizers exit with 1 by default, which a test may expect for a reason of its own.
    # Their strstr() measures the whole text each time, which makes a linear scan quadratic.
    export ASAN_OPTIONS=exitcode=99:intercept_strstr=0 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
    run_check build-sanitize || status=$?
    MEMPIN_BUILD=$root/build-sanitize run_pytest tests/net || status=$?
    MEMPIN_BUILD=$root/build-sanitize run_pytest \
        tests/postgres/test_{databases,exactly_once}.py || status=$?
    conformance/run --adapter c --build build-sanitize || status=$?
    MEMPIN_PROGRAM=$root/build-sanitize/mempin run_pytest tests/cli tests/server \
        --ignore tests/cli/test_copy.py --ignore tests/server/test_chat_example.py \
        --ignore tests/server/test_page.py --ignore tests/server/test_page_mishaps.py &&
        return $status
}

suite_mcp() {
    run_node_tests tests/mcp/*.test.mjs
}

suite_node() {
    scripts/env npm test
}

suite_python() {
    local status=0
    run_pytest bindings/python/tests/memory || status=$?
    # Apart, so that the frameworks are not loaded in the tests that fork.
    run_pytest bindings/python/tests/frameworks && return $status
}

suite_ruby() {
    scripts/env bindings/ruby/test/run
}

suite_conformance() {
    scripts/env conformance/run
}

# In a network of their own, which has only loopback.
suite_agents() {
    # shellcheck disable=SC2016
    scripts/env unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' - \
        "$python_home/bin/pytest" tests/agents
}

suite_edge() {
    local status=0
    source scripts/lib/edge.sh
    with_lock sources build_edge bindings/node/edge || return
    scripts/env conformance/run --adapter wasm || status=$?
    run_node_tests tests/edge/*.test.mjs || status=$?
    run_pytest tests/edge && return $status
}

suite_package() {
    local status=0
    with_lock sources scripts/package && compile build-package net_host net_send || return
    # The packages have a libcurl and an OpenSSL of their own.
    MEMPIN_BUILD=$root/build-package run_pytest tests/net || status=$?
    run_pytest tests/package && return $status
}

suite_fuzz() {
    CC=clang configure build-fuzz CMAKE_BUILD_TYPE=Debug CMAKE_C_FLAGS=-O1 MEMPIN_TESTS=ON \
        MEMPIN_SANITIZE=address,undefined,fuzzer-no-link &&
        compile build-fuzz fuzz_targets && run_pytest tests/fuzz
}

suite_torture() {
    configure build-threads CMAKE_BUILD_TYPE=Debug CMAKE_C_FLAGS=-O1 MEMPIN_TESTS=ON \
        MEMPIN_WERROR=ON MEMPIN_SANITIZE=thread && compile build-threads torture_threads || return
    run_pytest tests/torture
}

# With no hub. The meaning suite runs it with one.
suite_demo() {
    local shown
    shown=$(HF_HUB_OFFLINE=1 HF_HUB_CACHE=/dev/null scripts/demo) || { echo "$shown" && return 1; }
    [[ -n $shown ]] && printf '%s\ndemo: 1 passed, 0 failed\n' "$shown"
}

suite_lint() {
    scripts/lint
}

suite_workflows() {
    scripts/lint actionlint
}

# count LOG: prints "PASSED FAILED", from the closing lines of pytest, minitest, node --test and the above.
count() {
    awk '/^(#|ℹ) pass [0-9]+$/ { passed += $3 }
        /^(#|ℹ) (fail|cancelled|skipped) [0-9]+$/ { failed += $3 }
        /^[0-9]+ runs, .* skips$/ { passed += $1 - $5 - $7 - $9; failed += $5 + $7 + $9 }
        /^([A-Za-z]+: [0-9]+ passed, [0-9]+ failed|=+ [0-9]+ .* in [0-9.]+s.* =+)$/ {
            for (i = 2; i <= NF; i++)
                if ($i ~ /^passed/) passed += $(i - 1)
                else if ($i ~ /^(failed|error|skipped)/) failed += $(i - 1)
        }
        END { print passed + 0, failed + 0 }' "$1"
}

# run_suite NAME [live]: leaves its output in build/logs/NAME.log, and its verdict in NAME.result.
# The output is shown in one piece at the end, unless it is live.
run_suite() {
    local log=build/logs/$1.log times=build/logs/$1.times status=0 note='' verdict=ok
    local passed failed wall user system TIMEFORMAT='%0R %0U %0S' suite=("suite_$1")
    declare -F "suite_$1" >/dev/null || suite=(run_pytest "tests/$1")
    if [[ ${2-} ]]; then
        printf '\n== %s\n' "$1"
        { time "${suite[@]}" 2>&1 | tee "$log" || status=$?; } 2>"$times"
    else
        { time { ("${suite[@]}") &>"$log" || status=$?; }; } 2>"$times"
        with_lock output cat - "$log" <<<$'\n'"== $1"
    fi
    read -r wall user system < <(tail -n 1 "$times")
    rm "$times"
    read -r passed failed < <(count "$log")
    if ((failed == 0 && status != 0)); then
        failed=1 note=", exit status $status"
    elif ((failed == 0 && passed == 0)); then
        failed=1 note=', ran no test'
    fi
    ((failed == 0)) || verdict=FAIL
    printf '%d %d %-5s %-11s %5d of %-5d %4d s, %4d s of CPU%s\n' "$passed" "$failed" $verdict "$1" \
        "$passed" $((passed + failed)) "$wall" $((user + system)) "$note" >"build/logs/$1.result"
}
