defmodule TFLiteElixir.PackedFiles do
  @moduledoc false
  # The zip archive at the end of a model's bytes.
  alias TFLiteElixir.{Arguments, Native}

  @spec list(term()) :: Arguments.checked([String.t()])
  def list(buffer) do
    with {:ok, _model, names} <- open(buffer), do: {:ok, names}
  end

  @spec read(term(), [term()]) :: Arguments.checked(%{String.t() => binary()})
  def read(buffer, names) do
    with {:ok, model, files} <- open(buffer),
         {:ok, contents} <- Arguments.map_all(names, &read_one(model, files, &1)),
         do: {:ok, Map.new(Enum.zip(names, contents))}
  end

  @spec open(term()) :: {:ok, reference(), [binary()]} | TFLiteElixir.nif_error()
  defp open(buffer) do
    with {:ok, model} <- Native.model_from_buffer(buffer, Native.reporter_default()),
         {:ok, files} <- Native.model_packed_files(model),
         do: {:ok, model, files}
  end

  @spec read_one(reference(), [binary()], term()) :: Arguments.checked(binary())
  defp read_one(model, files, name) do
    cond do
      name in files ->
        with {:deflated, stream, size} <- Native.model_packed_file(model, name, nil),
             do: Native.model_packed_file(model, name, inflate(stream, size))

      # Programs match on this text.
      is_binary(name) ->
        {:error, "cannot find associated file `#{name}`"}

      true ->
        Arguments.reject(name, "a file's name")
    end
  end

  # It stops soon after `size` bytes, whatever the stream holds. The library refuses a result of
  # another size or with another checksum, and so one from a damaged stream.
  @spec inflate(binary(), non_neg_integer()) :: binary()
  defp inflate(stream, size) do
    zlib = :zlib.open()

    try do
      :zlib.inflateInit(zlib, -15)
      zlib |> take_chunks(:zlib.safeInflate(zlib, stream), size) |> IO.iodata_to_binary()
    rescue
      ErlangError -> ""
    after
      :zlib.close(zlib)
    end
  end

  @spec take_chunks(:zlib.zstream(), tuple(), integer()) :: iolist()
  defp take_chunks(zlib, {:continue, chunk}, room) when room >= 0,
    do: [chunk | take_chunks(zlib, :zlib.safeInflate(zlib, []), room - IO.iodata_length(chunk))]

  defp take_chunks(_zlib, last, _room), do: [elem(last, tuple_size(last) - 1)]
end
