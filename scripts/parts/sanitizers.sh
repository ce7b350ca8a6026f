# shellcheck shell=bash disable=SC2154
# The library under the sanitizers.

dev_sanitize() {
  sanitize_memory
  sanitize_threads
}

sanitize_threads() {
  compile races base_test cpu_test
  local layer
  for layer in base cpu; do
    # Some tests fork a process that has threads. Under ThreadSanitizer the child runs alone.
    step env TSAN_OPTIONS=halt_on_error=1:die_after_fork=0 \
      "build-races/tests/${layer}_test" --gtest_filter='*Thread*' --gtest_brief=1
  done
}

sanitize_memory() {
  compile sanitize twite model_fuzzer readers_fuzzer
  step ctest --test-dir build-sanitize --output-on-failure --tests-regex _corpus
  has_shared "the conformance cases under the sanitizers" || return 0
  need_python numpy
  # Python is not instrumented, so the sanitizer is preloaded, with the C++ runtime whose exceptions
  # it intercepts. Python's own leaks would drown ours.
  local runtimes
  runtimes="$(c++ -print-file-name=libasan.so):$(c++ -print-file-name=libstdc++.so)"
  local check=(
    env LD_PRELOAD="$runtimes"
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
    "$(python3 -c 'import sys; print(sys.executable)')"
    "$shared/tools/check" build-sanitize/libtwite.so "$shared/conformance"
  )
  aside env TWITE_KERNELS=plain "${check[@]}"
  step "${check[@]}"
  rejoin
}
