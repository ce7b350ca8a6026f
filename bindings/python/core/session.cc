#include "session.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <list>

#include "model.h"
#include "tensor_memory.h"
#include "twite/session.h"

namespace twite::python {
namespace {

template <class T>
T value_of(SessionOutcome<T> outcome, const std::string& context = {}) {
  if (outcome.ok()) return std::move(outcome.value);
  raise(outcome.failure == SessionFailure::kRefused    ? PyExc_ValueError
        : outcome.failure == SessionFailure::kTimedOut ? PyExc_TimeoutError
                                                       : PyExc_RuntimeError,
        context + outcome.error);
}

// Each input is a tuple of name, type, shape and bytes. They stay borrowed as long as `borrowed`.
std::vector<SessionInput> inputs_of(nb::handle inputs, std::list<Borrowed>& borrowed) {
  std::vector<SessionInput> result;
  for (const nb::handle input : inputs) {
    const Borrowed& bytes = borrowed.emplace_back(nb::object(input[3]));
    result.push_back({static_cast<TfLiteType>(nb::cast<int>(input[1])),
                      nb::cast<std::vector<int>>(input[2]), bytes.data(), bytes.size(),
                      nb::cast<std::string>(input[0])});
  }
  return result;
}

nb::list memories_of(std::vector<SessionOutput> outputs) {
  nb::list memories;
  for (SessionOutput& output : outputs) {
    const auto bytes = std::make_shared<std::vector<std::byte>>(std::move(output.bytes));
    memories.append(
        Memory{output.type, tuple_of(output.shape), bytes->data(), bytes->size(), false, bytes});
  }
  return memories;
}

GpuAccelerationConfig gpu_config(int backend, bool allows_float16, bool is_sustained,
                                 const nb::bytes& cache_directory) {
  return GpuAccelerationConfig::Builder()
      .set_force_backend(static_cast<GpuBackend>(backend))
      .set_inference_priority1(allows_float16 ? GpuInferencePriority::kMinLatency
                                              : GpuInferencePriority::kAuto)
      .set_inference_preference(is_sustained ? GpuInferenceUsage::kSustainedSpeed
                                             : GpuInferenceUsage::kFastSingleAnswer)
      .set_cache_directory(cache_directory.c_str())
      .build();
}

void init_run_options(SessionRunOptions* self, std::string signature, bool quantize,
                      bool dequantize, bool resize, std::optional<double> timeout,
                      std::optional<bool> stream) {
  constexpr double kLongestTimeout = 1e9;  // Its nanoseconds still fit 64 bits.
  new (self) SessionRunOptions{std::move(signature), quantize, dequantize, resize, {}, stream};
  if (!timeout) return;
  self->timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(*timeout, kLongestTimeout)));
}

std::unique_ptr<Session> create(const Model& model, int threads, int concurrency,
                                std::optional<GpuAccelerationConfig> gpu, const Limits& limits) {
  const SessionOptions options = {threads, concurrency, std::move(gpu), limits};
  return value_of(without_gil([&] { return Session::create(model.flat_buffer, options); }));
}

nb::list describe(const std::vector<SessionTensor>& tensors) {
  nb::list list;
  for (const SessionTensor& tensor : tensors) {
    list.append(nb::make_tuple(text(tensor.name), text(tensor.tensor_name),
                               static_cast<int>(tensor.type), tuple_of(tensor.shape), tensor.scale,
                               tensor.zero_point));
  }
  return list;
}

nb::list signatures_of(const Session& session) {
  nb::list list;
  for (const SessionSignature& signature : session.signatures()) {
    list.append(nb::make_tuple(text(signature.key), describe(signature.inputs),
                               describe(signature.outputs), signature.has_state));
  }
  return list;
}

nb::object gpu_of(const Session& session) {
  const std::optional<GpuStatistics> gpu = session.gpu();
  return gpu ? nb::object(text(gpu->device)) : nb::none();
}

nb::list run(Session& session, nb::handle inputs, const SessionRunOptions& options) {
  std::list<Borrowed> borrowed;
  const std::vector<SessionInput> given = inputs_of(inputs, borrowed);
  return memories_of(value_of(without_gil([&] { return session.run(given, options); })));
}

// `first` is the number that errors give the first item.
nb::list map(Session& session, nb::handle items, const SessionRunOptions& options, size_t first) {
  std::list<Borrowed> borrowed;
  std::vector<std::vector<SessionInput>> given;
  for (const nb::handle inputs : items) given.push_back(inputs_of(inputs, borrowed));
  std::vector<SessionRun> runs = without_gil([&] { return session.map(given, options); });
  if (runs.size() != given.size()) throw std::bad_alloc();
  nb::list results;
  for (SessionRun& one : runs) {
    results.append(memories_of(value_of(std::move(one), "Item " + std::to_string(first++) + ": ")));
  }
  return results;
}

nb::list profile(Session& session, nb::handle inputs, int runs, const SessionRunOptions& options) {
  std::list<Borrowed> borrowed;
  const std::vector<SessionInput> given = inputs_of(inputs, borrowed);
  const StepProfile recorded =
      value_of(without_gil([&] { return session.profile(given, runs, options); }));
  nb::list steps;
  for (const ProfiledStep& step : recorded.steps) {
    nb::list operators;
    for (const std::string& name : step.operators) operators.append(text(name));
    steps.append(nb::make_tuple(text(step.name), step.subgraph, tuple_of(step.info.nodes),
                                nb::tuple(operators), step.seconds, step.multiply_adds));
  }
  return steps;
}

void reset(Session& session) {
  value_of(without_gil([&] { return session.reset(); }));
}

}  // namespace

void bind_session(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<GpuAccelerationConfig>(module, "GpuConfig").def_static("create", gpu_config);
  nb::class_<SessionRunOptions>(module, "RunOptions")
      .def("__init__", init_run_options, "signature"_a, "quantize"_a, "dequantize"_a, "resize"_a,
           "timeout"_a.none(), "stream"_a.none());
  nb::class_<Session>(module, "Session")
      .def_static("create", create, "model"_a, "threads"_a, "concurrency"_a, "gpu"_a.none(),
                  "limits"_a)
      .def("signatures", signatures_of)
      .def("has_state", &Session::has_state)
      .def("concurrency", &Session::concurrency)
      .def("gpu", gpu_of)
      .def("run", run)
      .def("map", map)
      .def("profile", profile)
      .def("reset", reset);
}

}  // namespace twite::python
