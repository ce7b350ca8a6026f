# Runs Dialyzer on the compiled package: mix run mix/dialyze.exs

# It learns the types of only these library modules, since all of OTP's would take minutes.
known = [:os, :code, GenServer, Supervisor, Keyword, List, Map, Path, String]
known = known ++ [Agent, Inspect, Mix.Task]

# These are part of the virtual machine, which does not say where their files lie.
preloaded = for name <- ~w(erlang zlib), do: ~c"#{:code.lib_dir(:erts)}/ebin/#{name}.beam"
beams = preloaded ++ Enum.map(known, &:code.which/1)
plt = Path.join(Mix.Project.build_path(), "#{:erlang.phash2({beams, System.version()})}.plt")

if not File.exists?(plt) do
  :dialyzer.run(analysis_type: :plt_build, files: beams, output_plt: to_charlist(plt))
end

warnings =
  :dialyzer.run(
    init_plt: to_charlist(plt),
    check_plt: false,
    files_rec: [to_charlist(Mix.Project.compile_path())],
    warnings: [:error_handling, :unmatched_returns]
  )

Enum.each(warnings, &IO.write(:dialyzer.format_warning(&1)))
IO.puts("Dialyzer gave #{length(warnings)} warnings.")
if warnings != [], do: exit({:shutdown, 1})
