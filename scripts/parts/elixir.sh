# shellcheck shell=bash
# The Elixir package.

ELIXIR_PACKAGES=(elixir:mix erlang-dev git:git)

in_package() {
  (cd bindings/elixir && TWITE_BUILD_DIR=$OLDPWD/build "$@")
}

test_elixir() {
  need_system "${ELIXIR_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  need_python "${TEST_MODULES[@]}"
  compile release twite_nif recording_plugin delegate_plugin
  in_package step env TWITE_GPU_SOFTWARE=1 mix test --seed 1 --warnings-as-errors
}

lint_elixir() {
  need_system "${ELIXIR_PACKAGES[@]}" erlang-dialyzer:dialyzer
  compile release twite_nif
  in_package step mix format --check-formatted
  in_package step mix compile --force --warnings-as-errors
  in_package step mix run --no-compile mix/dialyze.exs
}
