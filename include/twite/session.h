// Runs one model for any number of threads:
//
//   auto session = twite::Session::open("model.tflite");
//   if (!session.ok()) return complain(session.error);
//   const auto picture = twite::SessionInput::of(pixels, {1, 224, 224, 3});
//   twite::SessionRun run = session.value->run({picture});
//   if (!run.ok()) return complain(run.error);
//   const float* scores = run.value[0].data<float>();
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/type_to_tflitetype.h"
#include "twite/bundle.h"
#include "twite/gpu.h"
#include "twite/limits.h"
#include "twite/outcome.h"
#include "twite/step_profile.h"

namespace tflite {
class OpResolver;
}

namespace twite {

// An input or an output, as the model declares it.
struct SessionTensor {
  std::string name;  // In the signature, or else the tensor's own.
  std::string tensor_name;
  TfLiteType type = kTfLiteNoType;
  std::vector<int> shape;  // With -1 where a dimension is open.
  // Zero unless the whole tensor has one scale.
  float scale = 0;
  int zero_point = 0;
};

// One way to call the model. Its tensors are in the order of Subgraph::inputs and outputs.
struct SessionSignature {
  std::string key;  // Empty in a model without signatures.
  std::vector<SessionTensor> inputs;
  std::vector<SessionTensor> outputs;
  bool has_state = false;  // Whether running it can change the answers of later runs.
};

// Borrows row-major data for the length of a call. Strings are laid out as by DynamicBuffer.
struct SessionInput {
  template <class T>
  static SessionInput of(const std::vector<T>& values, std::vector<int> shape,
                         std::string name = {}) {
    return {tflite::typeToTfLiteType<T>(), std::move(shape), values.data(),
            values.size() * sizeof(T), std::move(name)};
  }

  TfLiteType type = kTfLiteNoType;
  std::vector<int> shape;
  const void* data = nullptr;
  size_t bytes = 0;
  // Either name of a SessionTensor. Without one, the input goes by its position.
  std::string name;
};

struct SessionOutput {
  // Null if the elements are not of type T.
  template <class T>
  const T* data() const {
    const bool matches = type == tflite::typeToTfLiteType<T>();
    return matches ? reinterpret_cast<const T*>(bytes.data()) : nullptr;
  }

  TfLiteType type = kTfLiteNoType;
  std::vector<int> shape;
  std::vector<std::byte> bytes;
};

enum class SessionFailure : uint8_t {
  kNone,
  kRefused,  // The model, the options or the inputs are wrong. Nothing has run.
  kFailed,   // Preparing or running failed.
  kTimedOut,
};

template <class T>
struct SessionOutcome : Outcome<T> {
  SessionFailure failure = SessionFailure::kNone;
};

using SessionRun = SessionOutcome<std::vector<SessionOutput>>;

struct SessionOptions {
  // The threads that work on one run.
  int threads = 1;
  // The runs that may be under way at once; others wait for their turn. Each needs activations of
  // its own. Zero fills the cores, or means one on a GPU. A model with state always has one.
  int concurrency = 0;
  // What the GPU does not take runs on the CPU. A GPU that fails is an error.
  std::optional<GpuAccelerationConfig> gpu;
  // For each concurrent run. Passing `seconds` counts as kTimedOut.
  Limits limits;
  // Null stands for BuiltinOpResolver. A custom operator of its own counts as state, unless
  // `concurrency` is above 1.
  std::shared_ptr<const tflite::OpResolver> resolver;
};

struct SessionRunOptions {
  // Empty selects the first of Session::signatures.
  std::string signature;
  // Takes float32 for quantized inputs, and gives float32 for quantized outputs.
  bool quantize = false;
  bool dequantize = false;
  // Lets inputs differ from the model in dimensions that it does not leave open.
  bool resize = false;
  // For one run, the wait for its turn included.
  std::optional<std::chrono::nanoseconds> timeout;
  // `map` needs it for a signature with state. True: the items are one stream, and advance the
  // session's state in order. False: each is answered as by a new session.
  std::optional<bool> stream;
};

// Every member may be called from any thread at any time. A model with state, such as a streaming
// one, has a single state, which runs advance one after the other. If a run fails while it writes
// that state, or a fork leaves it behind, later runs fail until `reset`.
class TFL_CAPI_EXPORT Session {
 public:
  // `path` is as for `load_model`. Later changes to the file do not reach the session.
  static SessionOutcome<std::unique_ptr<Session>> open(const std::string& path,
                                                       const SessionOptions& options = {},
                                                       const Inflate& inflate = nullptr);
  static SessionOutcome<std::unique_ptr<Session>> create(
      std::shared_ptr<const tflite::impl::FlatBufferModel> model,
      const SessionOptions& options = {});

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Never empty. The main graph's comes first.
  const std::vector<SessionSignature>& signatures() const;
  // Whether a run can change the answers of later ones.
  bool has_state() const;
  int concurrency() const;
  // Empty for as long as no GPU has taken a node.
  std::optional<GpuStatistics> gpu() const;

  // Gives the outputs in the order of the signature.
  SessionRun run(const std::vector<SessionInput>& inputs, const SessionRunOptions& options = {});

  // One run for each item, `concurrency` at a time, or else in order. An input may leave out a
  // first dimension of 1. A stream ends at its first failure. The result is empty if there is no
  // memory for it.
  std::vector<SessionRun> map(const std::vector<std::vector<SessionInput>>& items,
                              const SessionRunOptions& options = {});

  // Times the steps over `runs` runs, on a state of their own. No inputs means zeros.
  SessionOutcome<StepProfile> profile(const std::vector<SessionInput>& inputs = {}, int runs = 10,
                                      const SessionRunOptions& options = {});

  // Makes later runs start from the state of a new session: variable tensors, resource variables,
  // tables, random generators and custom operators. The value is whether that succeeded.
  SessionOutcome<bool> reset();

 private:
  struct Parts;
  explicit Session(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace twite
