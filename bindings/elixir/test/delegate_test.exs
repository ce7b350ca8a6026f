defmodule TFLiteElixir.DelegateTest do
  use TFLiteElixir.Fixtures, async: true

  setup :temporary_folder

  test "available/0 names the three kinds" do
    assert Delegate.available() == [:xnnpack, :external, :gpu]
  end

  describe "xnnpack/1" do
    test "takes a keyword list or a map", %{folder: folder} do
      options = [
        num_threads: 2,
        flags: [:qs8, :force_fp16],
        weight_cache_file_path: "#{folder}/w"
      ]

      for options <- [[], options, Map.new(options)] do
        interpreter = ready(builder(:chain, [Delegate.xnnpack!(options)]))
        assert Interpreter.execution_plan(interpreter) == [3]
        assert_runs_chain(interpreter)
      end
    end

    test "passes its flags on" do
      assert Interpreter.execution_plan(build(builder(:dynamic, [Delegate.xnnpack!()]))) == [0, 2]
      static = Delegate.xnnpack!(flags: [:disable_subgraph_reshaping])

      assert_error(
        InterpreterBuilder.build(builder(:dynamic, [static]), Interpreter.new!()),
        "static"
      )
    end

    test "names what is wrong" do
      assert_error(Delegate.xnnpack(threads: 2), ":threads")
      assert_error(Delegate.xnnpack(flags: [:qs8, :turbo]), ":turbo")
      assert_error(Delegate.xnnpack(num_threads: -2), ":num_threads")
      assert_error(Delegate.xnnpack(weight_cache_file_path: 1), ":weight_cache_file_path")
      assert_raise RuntimeError, ~r/:flags/, fn -> Delegate.xnnpack!(flags: :qs8) end
    end
  end

  describe "external/2" do
    test "runs the example plugin, and reads what stays in its buffers" do
      interpreter = ready(builder(:chain, [Delegate.external!(example_plugin(), %{verbose: 0})]))
      assert Interpreter.execution_plan(interpreter) == [0, 3, 2]
      assert_runs_chain(interpreter)

      Interpreter.set_outputs(interpreter, [3])
      Interpreter.allocate_tensors!(interpreter)
      assert answer(interpreter, [f32([1, 2, 3]), f32([0, 0, 1])]) == f32([-1, -2, -4])
    end

    test "leaves no way to read another tensor's values", %{folder: folder} do
      interpreter = ready(builder(:negations, [recorder(folder, :idle)]))
      assert answer(interpreter, [f32([1, 2, 3])]) == f32([1, 2, 3])
      read = &TFLiteElixir.TFLiteTensor.to_binary(Interpreter.tensor(interpreter, &1))
      assert_error(read.(1), "a later operator reuses the memory of tensor 1")
      assert read.(5) == f32([-1, -2, -3])
    end

    test "turns atoms and integers into strings", %{folder: folder} do
      build(builder(:chain, [recorder(folder, :atom), recorder(folder, 42)]))
      assert ["atom prepare" <> _, "42 prepare" <> _ | _] = events(folder)
    end

    test "makes the path absolute, so that no search path is used" do
      assert_error(Delegate.external("libm.so.6"), Path.absname("libm.so.6"))
      assert {:ok, _} = Delegate.external(to_charlist(example_plugin()))
    end

    test "takes up to 256 options" do
      assert {:ok, _} = Delegate.external(example_plugin(), List.duplicate({"verbose", 0}, 256))

      assert_error(
        Delegate.external(example_plugin(), List.duplicate({"verbose", 0}, 257)),
        "256"
      )
    end

    test "says why a plugin did not load" do
      assert_error(Delegate.external(path(:chain)), "ELF")
      assert_error(Delegate.external(built("libtwite.so")), "tflite_plugin_create_delegate")
      assert_error(Delegate.external(example_plugin(), loud: true), ~s(only option is "verbose"))
      assert_error(Delegate.external(example_plugin(), verbose: {}), "verbose")
      assert_raise RuntimeError, ~r/No such file/, fn -> Delegate.external!("/missing.so") end
    end

    test "gives a plugin more stack than a scheduler has", %{folder: folder} do
      assert_runs_chain(ready(builder(:chain, [recorder(folder, "a", :deep)])))
    end
  end

  describe "gpu/1" do
    for backend <- [:opencl, :opengl] do
      @tag backend
      test "computes on #{backend}, in the precision that the priorities select" do
        third = fn options ->
          interpreter =
            ready(builder(:chain, [Delegate.gpu!([force_backend: unquote(backend)] ++ options)]))

          assert Interpreter.execution_plan(interpreter) == [3]
          assert_runs_chain(interpreter)
          answer(interpreter, [f32([1 / 3, 0, 0]), f32([0, 0, 0])])
        end

        assert third.([]) == f32([-2 / 3, -0.0, -0.0])
        # The nearest float16 to a third is 1365 / 4096.
        assert third.(inference_priority1: :min_latency, inference_priority2: :min_memory_usage) ==
                 f32([-2 * 1365 / 4096, -0.0, -0.0])
      end
    end

    @tag :opencl
    test "leaves 8-bit operators alone on request" do
      plan = &Interpreter.execution_plan(build(builder(:quantized, [Delegate.gpu!(&1)])))
      assert plan.([]) == [1]
      assert plan.(enable_quantized_inference: false) == [0]
    end

    @tag :opencl
    test "keeps its programs under the token, and its tuning too", %{folder: folder} do
      for preference <- [:fast_single_answer, :sustained_speed] do
        options = [cache_directory: folder, model_token: "mine", inference_preference: preference]
        assert_runs_chain(ready(builder(:chain, [Delegate.gpu!(options)])))
      end

      assert ["mine-" <> _, "mine-" <> _] = File.ls!(folder)
    end

    test "names what is wrong" do
      assert_error(Delegate.gpu(force_backend: :vulkan), ~r/:force_backend.*:opencl.*:vulkan/)
      assert_error(Delegate.gpu(backend: :opencl), ":backend")

      for repeated <- [:inference_priority2, :inference_priority3] do
        options = %{inference_priority1: :min_latency, inference_priority2: :max_precision}
        builder = builder(:chain, [Delegate.gpu!(Map.put(options, repeated, :min_latency))])
        assert_error(InterpreterBuilder.build(builder, Interpreter.new!()), ~r/priorit/i)
      end
    end

    @script """
    alias TFLiteElixir.{Delegate, FlatBufferModel, Interpreter, InterpreterBuilder, Ops}
    model = FlatBufferModel.build_from_file!(System.fetch_env!("MODEL"))
    builder = InterpreterBuilder.new!(model, Ops.Builtin.BuiltinResolver.new!())
    InterpreterBuilder.add_delegate!(builder, Delegate.gpu!(force_backend: :opencl), on_decline: :fallback)
    interpreter = Interpreter.new!()
    IO.inspect(with :ok <- InterpreterBuilder.build(builder, interpreter), do: Interpreter.invoke(interpreter))
    """

    @tag :opencl
    test "lets the driver compile and link from a cold cache", %{folder: folder} do
      assert run_vm!(@script, env: [{"MODEL", path(:chain)}, {"POCL_CACHE_DIR", folder}]) ==
               ":ok\n"
    end

    test "is an error, and no decline, when a forced driver is missing", %{folder: folder} do
      output = run_vm!(@script, env: [{"MODEL", path(:chain)}, {"OCL_ICD_VENDORS", folder}])
      assert output =~ ~r/^{:error,.*OpenCL/s
    end
  end
end
