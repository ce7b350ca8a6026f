defmodule TFLiteElixir.Native do
  @moduledoc false
  # The functions in c_src/. Each checks its own arguments, whatever they are.
  import TFLiteElixir.Definitions

  @compile {:autoload, false}
  @on_load :load

  @type or_error(result) :: result | TFLiteElixir.nif_error()
  @type ok(value) :: or_error({:ok, value})
  @type done :: or_error(:ok)
  @type contents :: {TFLiteElixir.TFLiteTensor.tensor_type(), [non_neg_integer()], binary()}

  @spec load() :: :ok | {:error, term()}
  defp load do
    :tflite_elixir |> :code.priv_dir() |> :filename.join(~c"twite_nif") |> :erlang.load_nif(0)
  end

  defnif reporter_default() :: reference()
  defnif model_from_file(term(), term()) :: ok(reference())
  defnif model_from_buffer(term(), term()) :: ok(reference())
  defnif model_initialized(term()) :: or_error(boolean())
  defnif model_minimum_runtime(term()) :: or_error(binary())
  defnif model_has_custom_operator(term(), binary()) :: or_error(boolean())
  defnif model_metadata_entries(term()) :: ok(%{binary() => binary()})
  defnif model_metadata_tree(term()) :: ok(map())
  defnif model_packed_files(term()) :: ok([binary()])

  defnif model_packed_file(term(), term(), binary() | nil) ::
           ok(binary()) | {:deflated, binary(), non_neg_integer()}

  defnif model_reporter(term()) :: ok(reference())
  defnif resolver_new(term()) :: ok(reference())

  defnif builder_new(term(), term()) :: ok(reference())
  defnif builder_set_num_threads(term(), term()) :: done()
  defnif builder_add_delegate(term(), term(), boolean()) :: done()
  defnif builder_build(term(), term()) :: :ok | ok(:delegate_declined)

  defnif delegate_xnnpack(term(), integer(), term()) :: ok(reference())
  defnif delegate_external(binary(), [{binary(), binary()}]) :: ok(reference())

  defnif delegate_gpu(byte(), byte(), byte(), byte(), byte(), boolean(), binary(), binary()) ::
           ok(reference())

  defnif interpreter_new() :: ok(reference())
  defnif interpreter_inputs(term()) :: ok([integer()])
  defnif interpreter_outputs(term()) :: ok([integer()])
  defnif interpreter_variables(term()) :: ok([integer()])
  defnif interpreter_set_inputs(term(), term()) :: done()
  defnif interpreter_set_outputs(term(), term()) :: done()
  defnif interpreter_set_variables(term(), term()) :: done()
  defnif interpreter_tensors_size(term()) :: or_error(non_neg_integer())
  defnif interpreter_nodes_size(term()) :: or_error(non_neg_integer())
  defnif interpreter_subgraphs_size(term()) :: ok(non_neg_integer())
  defnif interpreter_execution_plan(term()) :: or_error([non_neg_integer()])
  defnif interpreter_print_state(term()) :: done()
  defnif interpreter_input_name(term(), term()) :: ok(binary())
  defnif interpreter_output_name(term(), term()) :: ok(binary())
  defnif interpreter_write_input(term(), term(), term()) :: done()
  defnif interpreter_read_output(term(), term()) :: ok(binary())
  defnif interpreter_allocate_tensors(term()) :: done()
  defnif interpreter_invoke(term()) :: done()
  defnif interpreter_ask_for_turn(term()) :: or_error(boolean())
  defnif interpreter_end_turn(term()) :: done()
  defnif interpreter_predict(term(), [binary()]) :: ok([contents()])
  defnif interpreter_resize(term(), term(), term(), boolean()) :: done()
  defnif interpreter_release_memory(term()) :: done()
  defnif interpreter_reset_variables(term()) :: done()
  defnif interpreter_set_num_threads(term(), term()) :: done()
  defnif interpreter_get_allow_fp16(term()) :: ok(boolean())
  defnif interpreter_set_allow_fp16(term(), term()) :: done()
  defnif interpreter_enable_cancellation(term()) :: done()
  defnif interpreter_cancel(term()) :: done()
  defnif interpreter_get_owner(term()) :: :undefined | ok(pid())
  defnif interpreter_set_owner(term(), term()) :: done()

  defnif signature_keys(term()) :: or_error([binary()])
  defnif signature_inputs(term(), term()) :: ok(%{binary() => non_neg_integer()})
  defnif signature_outputs(term(), term()) :: ok(%{binary() => non_neg_integer()})
  defnif signature_subgraph_index(term(), term()) :: ok(integer())

  defnif runner_new(term(), term()) :: ok(reference())
  defnif runner_key(term()) :: ok(binary())
  defnif runner_input_names(term()) :: ok([binary()])
  defnif runner_output_names(term()) :: ok([binary()])
  defnif runner_write_input(term(), term(), term()) :: done()
  defnif runner_read_output(term(), term()) :: ok(binary())
  defnif runner_resize(term(), term(), term(), boolean()) :: done()
  defnif runner_allocate_tensors(term()) :: done()
  defnif runner_invoke(term()) :: done()
  defnif runner_cancel(term()) :: done()
  defnif runner_interpreter(term()) :: ok(reference())
  defnif runner_predict(term(), [{binary(), binary()}]) :: ok(%{binary() => binary()})

  defnif tensor_new(term(), term()) :: or_error({:ok, reference(), map()})
  defnif tensor_describe(term()) :: ok(map())
  defnif tensor_read(term(), term()) :: or_error(binary())
  defnif tensor_contents(term()) :: ok(contents())
  defnif tensor_write(term(), term()) :: done()
  defnif tensor_reset_variable(term()) :: done()
end
