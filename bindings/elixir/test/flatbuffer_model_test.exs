defmodule TFLiteElixir.FlatBufferModelTest do
  use TFLiteElixir.Fixtures, async: true
  alias TFLiteElixir.ErrorReporter

  setup :temporary_folder

  defp ready_model(model), do: ready(InterpreterBuilder.new!(model, BuiltinResolver.new!()))

  test "each way of loading gives the struct" do
    file = path(:described)
    options = [error_reporter: ErrorReporter.default_error_reporter()]

    for model <- [
          FlatBufferModel.build_from_file(file),
          FlatBufferModel.build_from_file!(to_charlist(file), options),
          FlatBufferModel.verify_and_build_from_file(file, options),
          FlatBufferModel.build_from_buffer(File.read!(file), options)
        ] do
      assert %FlatBufferModel{initialized: true, minimum_runtime: "1.14.0"} = model
      assert FlatBufferModel.initialized(model) == true
      assert FlatBufferModel.get_minimum_runtime(model) == "1.14.0"
      assert %ErrorReporter{} = reporter = FlatBufferModel.error_reporter(model)
      assert %FlatBufferModel{} = FlatBufferModel.build_from_file(file, error_reporter: reporter)
      assert_runs_chain(ready_model(model))
    end
  end

  test "a buffer may start at any bit of another" do
    bytes = File.read!(path(:chain))

    for offset <- [3, 8, 16, 24] do
      <<_::size(offset), buffer::binary>> = <<0::size(offset), bytes::binary>>
      model = elsewhere(fn -> FlatBufferModel.build_from_buffer(buffer) end)
      assert_runs_chain(ready_model(model))
    end
  end

  test "a path may lead into a bundle", %{folder: folder} do
    bundle = Path.join(folder, "models.task")
    models = for name <- [:quantized, :chain], do: {~c"#{name}.tflite", File.read!(path(name))}
    {:ok, _} = :zip.create(to_charlist(bundle), models, uncompress: :all)
    assert_runs_chain(Interpreter.new!(Path.join(bundle, "chain.tflite")))
  end

  test "truncating the file later does no harm", %{folder: folder} do
    file = Path.join(folder, "model.tflite")
    File.cp!(path(:chain), file)
    model = FlatBufferModel.build_from_file!(file)
    File.write!(file, "")
    assert_runs_chain(ready_model(model))
  end

  test "what is no model gives the reason", %{folder: folder} do
    cut = Path.join(folder, "cut.tflite")
    File.write!(cut, binary_part(File.read!(path(:chain)), 0, 100))
    assert_cause_logged(fn -> FlatBufferModel.build_from_file(cut) end, "cut off")
    assert_cause_logged(fn -> FlatBufferModel.build_from_file(folder) end, "folder")

    assert_cause_logged(
      fn -> FlatBufferModel.build_from_file("/missing.tflite") end,
      "No such file"
    )

    assert_cause_logged(fn -> FlatBufferModel.build_from_buffer("") end, "empty")
    assert_error(FlatBufferModel.build_from_file(cut, error_reporter: 1), "an error reporter")
    assert_raise RuntimeError, ~r/cut off/, fn -> FlatBufferModel.build_from_file!(cut) end
    assert FlatBufferModel.verify_and_build_from_file(cut) == :invalid
    assert_error(FlatBufferModel.verify_and_build_from_file(7), "path")
  end

  test "read_all_metadata/1 decodes what it knows" do
    read = &FlatBufferModel.read_all_metadata(FlatBufferModel.build_from_file!(path(&1)))

    content = %{
      content_properties_type: "ImageProperties",
      content_properties: %{color_space: "RGB"},
      range: %{min: -1, max: 3}
    }

    subgraph = %{
      input_tensor_metadata: [%{content: content, stats: %{max: [127.5]}}],
      output_tensor_metadata: [%{}]
    }

    assert read.(:described) === %{
             :TFLITE_METADATA => %{name: "Adder", subgraph_metadata: [subgraph]},
             :min_runtime_version => "1.14.0",
             "notes" => <<255, 0>>
           }

    assert read.(:chain) == %{}
    assert %{TFLITE_METADATA: {:error, _}} = read.(:badly_described)
  end

  test "associated files are listed and read" do
    buffer = File.read!(path(:described))
    assert FlatBufferModel.list_associated_files(buffer) == ["labels.txt", "wörter.txt"]
    assert FlatBufferModel.get_associated_file(buffer, "labels.txt") == "cat\ndog\n"

    assert FlatBufferModel.get_associated_file(buffer, ["labels.txt", "wörter.txt"]) ==
             %{"labels.txt" => "cat\ndog\n", "wörter.txt" => String.duplicate("Katze\n", 50)}

    assert FlatBufferModel.get_associated_file(buffer, "other.txt") ==
             {:error, "cannot find associated file `other.txt`"}

    assert FlatBufferModel.list_associated_files(File.read!(path(:chain))) == []
    assert_error(FlatBufferModel.list_associated_files("text"), "cannot load the model")

    damaged = String.replace(buffer, "cat\ndog", "cow\ndog")
    assert_error(FlatBufferModel.get_associated_file(damaged, "labels.txt"), "labels.txt")
  end

  test "a compressed file is held to its stated size, and that to the limit" do
    buffer = File.read!(path(:overpacked))
    assert_error(FlatBufferModel.get_associated_file(buffer, "huge.txt"), "limit 'unpacked'")
    assert_error(FlatBufferModel.get_associated_file(buffer, "understated.txt"), "is damaged")
    assert FlatBufferModel.get_associated_file(buffer, "long.txt") == :binary.copy("ab", 100_000)
    assert FlatBufferModel.get_associated_file(buffer, "empty.txt") == ""
  end
end
