#include "twite/session.h"

#include <algorithm>
#include <mutex>

#include "api/session/pool.h"
#include "base/guard.h"
#include "base/platform/fork.h"
#include "base/platform/machine.h"
#include "base/thread_pool.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model_builder.h"

namespace twite {
namespace {

using session::Argument;
using session::BatchAxis;
using session::Clock;
using session::Deadline;
using session::Pool;
using session::Route;
using session::Worker;

constexpr int kMaxConcurrency = 4096;

enum class Call : uint8_t { kRun, kMap };

// A wrong or unsupported model or input is refused if nothing has run yet, which only `stage`
// tells.
SessionFailure failure_of(ErrorKind kind, SessionFailure stage) {
  if (kind == ErrorKind::kInvalid || kind == ErrorKind::kUnsupported) return stage;
  return kind == ErrorKind::kCancelled ? SessionFailure::kTimedOut : SessionFailure::kFailed;
}

// Runs `action`, which gives a Result<T>, and sets its argument to kFailed once it has accepted the
// call.
template <class T, class Action>
SessionOutcome<T> attempt(const Action& action) {
  SessionFailure stage = SessionFailure::kRefused;
  Result<T> result = guarded([&] { return action(stage); });
  if (result.ok()) return {{*std::move(result)}};
  return {{{}, copy_message(result.message())}, failure_of(result.kind(), stage)};
}

Deadline deadline_of(const SessionRunOptions& options) {
  if (!options.timeout) return std::nullopt;
  const Clock::time_point now = Clock::now();
  if (*options.timeout > Clock::time_point::max() - now) return std::nullopt;
  return now + *options.timeout;
}

Status time_out(const SessionRunOptions& options) {
  return cancelled("The run did not finish within its timeout of {} s.",
                   std::chrono::duration<double>(*options.timeout).count());
}

// A run that fails by itself keeps its cause, however late it is.
Status invoke(Worker& worker, const Route& route, const SessionRunOptions& options,
              Deadline deadline) {
  Status status = worker.invoke(route, deadline);
  const bool is_late = deadline && Clock::now() >= *deadline;
  if (is_late && status.is(ErrorKind::kCancelled)) return time_out(options);
  return status;
}

int concurrency_for(const SessionOptions& options, bool has_state) {
  if (has_state) return 1;
  if (options.concurrency > 0) return options.concurrency;
  return options.gpu ? 1 : std::max(available_cores() / options.threads, 1);
}

}  // namespace

struct Session::Parts {
  Result<const Route*> route_for(const std::string& key) const {
    if (key.empty()) return &routes.front();
    for (const Route& route : routes) {
      if (route.signature.key == key) return &route;
    }
    std::string known;
    for (const SessionSignature& signature : signatures) {
      if (!signature.key.empty())
        known += format("{}'{}'", known.empty() ? "" : ", ", signature.key);
    }
    return invalid("There is no signature named '{}'. The model has {}.", key,
                   known.empty() ? "none" : known);
  }

  void note_gpu(const Worker& worker) {
    std::optional<GpuStatistics> statistics = worker.gpu();
    if (!statistics) return;
    const std::lock_guard lock(gpu_mutex);
    gpu = std::move(statistics);
  }

  SessionRun run(const std::vector<SessionInput>& inputs, const SessionRunOptions& run_options,
                 Call call) {
    using Outputs = std::vector<SessionOutput>;
    return attempt<Outputs>([&](SessionFailure& stage) -> Result<Outputs> {
      const Deadline deadline = deadline_of(run_options);
      TWITE_ASSIGN(const Route* route, route_for(run_options.signature));
      const bool maps_state = call == Call::kMap && route->signature.has_state;
      TWITE_REQUIRE(!maps_state || run_options.stream.has_value(),
                    "The model has state, so map needs the option stream: true carries the state "
                    "from each item to the next, and false answers each item alone.");
      const BatchAxis batch_axis = call == Call::kMap ? BatchAxis::kOptional : BatchAxis::kRequired;
      TWITE_ASSIGN(const std::vector<Argument> arguments,
                   match_inputs(route->signature, inputs, run_options, batch_axis));
      stage = SessionFailure::kFailed;
      Pool::Turn turn(*pool, deadline);
      if (!turn.has_come()) return time_out(run_options);
      const bool is_alone = maps_state && run_options.stream == false;
      TWITE_REQUIRE(is_alone || turn.worker || !has_state,
                    "This process was forked while another thread was changing the model's state. "
                    "Call reset().");
      std::unique_ptr<Worker> of_this_item;
      std::unique_ptr<Worker>& worker = is_alone ? of_this_item : turn.worker;
      if (!worker) {
        TWITE_ASSIGN(worker, Worker::create(*model, options));
      }
      TWITE_TRY(worker->feed(*route, arguments));
      note_gpu(*worker);
      TWITE_TRY(invoke(*worker, *route, run_options, deadline));
      return worker->collect(*route, run_options.dequantize);
    });
  }

  std::shared_ptr<const tflite::FlatBufferModel> model;
  SessionOptions options;
  std::vector<Route> routes;
  std::vector<SessionSignature> signatures;
  bool has_state = false;
  std::optional<Pool> pool;
  ForkSafeMutex gpu_mutex;
  std::optional<GpuStatistics> gpu;
};

SessionOutcome<std::unique_ptr<Session>> Session::open(const std::string& path,
                                                       const SessionOptions& options,
                                                       const Inflate& inflate) {
  using Opened = std::unique_ptr<Session>;
  return attempt<Opened>([&](SessionFailure& stage) -> Result<Opened> {
    struct Loaded {
      ErrorCollector errors;
      std::unique_ptr<tflite::FlatBufferModel> model;
    };
    const auto loaded = std::make_shared<Loaded>();
    loaded->model = load_model(path, inflate, &loaded->errors);
    TWITE_REQUIRE(loaded->model != nullptr, "{}", loaded->errors.take());
    SessionOutcome<Opened> created = create({loaded, loaded->model.get()}, options);
    stage = created.failure;
    TWITE_REQUIRE(created.ok(), "{}", created.error);
    return std::move(created.value);
  });
}

SessionOutcome<std::unique_ptr<Session>> Session::create(
    std::shared_ptr<const tflite::FlatBufferModel> model, const SessionOptions& options) {
  using Created = std::unique_ptr<Session>;
  return attempt<Created>([&](SessionFailure& stage) -> Result<Created> {
    TWITE_REQUIRE(model != nullptr, "A session needs a model.");
    TWITE_REQUIRE(options.threads >= 1, "threads must be at least 1, not {}.", options.threads);
    TWITE_REQUIRE(options.concurrency >= 0 && options.concurrency <= kMaxConcurrency,
                  "concurrency must be from 0 to {}, not {}.", kMaxConcurrency,
                  options.concurrency);
    auto parts = std::make_unique<Parts>();
    parts->model = std::move(model);
    parts->options = options;
    if (!options.resolver) {
      parts->options.resolver = std::make_shared<tflite::ops::builtin::BuiltinOpResolver>();
    }
    TWITE_ASSIGN(std::unique_ptr<Worker> worker, Worker::create(*parts->model, parts->options));
    stage = SessionFailure::kFailed;
    TWITE_TRY(worker->warm_up(session::routes_of(worker->interpreter(), options).front()));
    // Again, because allocating corrects the shapes that the file gives its outputs.
    parts->routes = session::routes_of(worker->interpreter(), options);
    parts->has_state = session::has_state(worker->interpreter(), parts->routes);
    for (const Route& route : parts->routes) parts->signatures.push_back(route.signature);
    parts->note_gpu(*worker);
    parts->pool.emplace(concurrency_for(options, parts->has_state)).replace_all(std::move(worker));
    return Created(new Session(std::move(parts)));
  });
}

Session::Session(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Session::~Session() = default;

const std::vector<SessionSignature>& Session::signatures() const { return parts_->signatures; }

bool Session::has_state() const { return parts_->has_state; }

int Session::concurrency() const { return parts_->pool->capacity(); }

std::optional<GpuStatistics> Session::gpu() const {
  using Statistics = std::optional<GpuStatistics>;
  const std::lock_guard lock(parts_->gpu_mutex);
  return attempt<Statistics>([&](SessionFailure&) { return Result<Statistics>(parts_->gpu); })
      .value;
}

SessionRun Session::run(const std::vector<SessionInput>& inputs, const SessionRunOptions& options) {
  return parts_->run(inputs, options, Call::kRun);
}

std::vector<SessionRun> Session::map(const std::vector<std::vector<SessionInput>>& items,
                                     const SessionRunOptions& options) {
  using Runs = std::vector<SessionRun>;
  const auto run_all = [&](SessionFailure&) -> Result<Runs> {
    Runs runs(items.size());
    const Result<const Route*> route = parts_->route_for(options.signature);
    if (options.stream == true && route.ok() && (*route)->signature.has_state) {
      for (size_t item = 0; item < items.size(); ++item) {
        if (item == 0 || runs[item - 1].ok()) {
          runs[item] = parts_->run(items[item], options, Call::kMap);
        } else {
          runs[item].error = "An earlier item of the stream failed.";
          runs[item].failure = SessionFailure::kRefused;
        }
      }
      return runs;
    }
    const int count = static_cast<int>(items.size());
    ThreadPool(std::clamp(count, 1, concurrency())).run(count, [&](int item, int /*thread*/) {
      runs[item] = parts_->run(items[item], options, Call::kMap);
    });
    return runs;
  };
  return attempt<Runs>(run_all).value;
}

SessionOutcome<StepProfile> Session::profile(const std::vector<SessionInput>& inputs, int runs,
                                             const SessionRunOptions& options) {
  return attempt<StepProfile>([&](SessionFailure& stage) -> Result<StepProfile> {
    TWITE_REQUIRE(runs >= 1, "runs must be at least 1, not {}.", runs);
    TWITE_ASSIGN(const Route* route, parts_->route_for(options.signature));
    std::vector<Argument> arguments = session::zero_arguments(route->signature);
    if (!inputs.empty()) {
      TWITE_ASSIGN(arguments,
                   match_inputs(route->signature, inputs, options, BatchAxis::kRequired));
    }
    stage = SessionFailure::kFailed;
    TWITE_ASSIGN(const auto worker, Worker::create(*parts_->model, parts_->options));
    Status status = worker->feed(*route, arguments);
    const auto run_once = [&] {
      if (status.ok()) status = invoke(*worker, *route, options, deadline_of(options));
    };
    run_once();  // The first run finds its caches cold.
    StepProfile profile = profile_steps(worker->interpreter(), runs, run_once);
    if (!status.ok()) return status;
    return profile;
  });
}

// A new interpreter is right for every kind of state. It finds its weights packed by the old one.
SessionOutcome<bool> Session::reset() {
  return attempt<bool>([&](SessionFailure& stage) -> Result<bool> {
    stage = SessionFailure::kFailed;
    TWITE_ASSIGN(std::unique_ptr<Worker> worker, Worker::create(*parts_->model, parts_->options));
    TWITE_TRY(worker->warm_up(parts_->routes.front()));
    parts_->pool->replace_all(std::move(worker));
    return true;
  });
}

}  // namespace twite
