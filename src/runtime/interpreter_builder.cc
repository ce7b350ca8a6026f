#include "tensorflow/lite/interpreter_builder.h"

#include <algorithm>
#include <utility>

#include "base/platform/file_mappings.h"
#include "model/reader.h"
#include "runtime/environment.h"
#include "runtime/loader.h"
#include "runtime/missing_operators.h"
#include "runtime/model_bytes.h"
#include "tensorflow/lite/core/api/op_resolver_internal.h"

namespace twite {
namespace {

Result<std::vector<TfLiteRegistration>> resolve(const std::vector<OperatorCode>& codes,
                                                const tflite::OpResolver& resolver) {
  std::vector<TfLiteRegistration> registrations;
  MissingOperators missing;
  for (const OperatorCode& code : codes) {
    const TfLiteRegistration* found =
        code.custom_name
            ? resolver.FindOp(code.custom_name, code.version)
            : resolver.FindOp(static_cast<tflite::BuiltinOperator>(code.builtin), code.version);
    if (found) {
      registrations.push_back(*found);
      // A kernel may serve versions beyond its own, and delegates must see the file's.
      if (found->version > 0) registrations.back().version = std::max(found->version, code.version);
    } else if (code.custom_name) {
      registrations.push_back(unresolved_placeholder(code.custom_name));
      missing.add_custom(code.custom_name);
    } else {
      missing.add_builtin(code.builtin, code.version);
    }
  }
  TWITE_SUPPORT_ONLY(!missing.has_builtins(), "{}", missing.message());
  return registrations;
}

std::vector<DelegateFactory> default_delegates_of(const tflite::OpResolver& resolver) {
  std::vector<DelegateFactory> factories;
  for (auto& create : resolver.GetDelegateCreators()) factories.emplace_back(std::move(create));
  for (auto& create : resolver.GetOpaqueDelegateCreators()) {
    factories.emplace_back([create = std::move(create)](TfLiteContext* context) {
      return create(context->recommended_num_threads);
    });
  }
  return factories;
}

Status fill(Environment& environment, const tflite::Model* model,
            const tflite::OpResolver& resolver) {
  TWITE_REQUIRE(model != nullptr, "An interpreter cannot be built from a null model.");
  TWITE_TRY(environment.check_model_intact());
  const BudgetScope budget(environment.budget);
  TWITE_ASSIGN(ModelDescription description,
               read_model(*model, environment.allocation, environment.limits));
  TWITE_ASSIGN(const auto registrations, resolve(description.operator_codes, resolver));
  environment.default_delegates = default_delegates_of(resolver);
  return load_subgraphs(environment, std::move(description), registrations,
                        tflite::OpResolverInternal::MayContainUserDefinedOps(resolver));
}

}  // namespace
}  // namespace twite

namespace tflite::impl {

using twite::Reporter;

InterpreterBuilder::InterpreterBuilder(const FlatBufferModel& model, const OpResolver& op_resolver,
                                       const InterpreterOptions* options)
    : InterpreterBuilder(model.GetModel(), op_resolver, model.error_reporter(), options,
                         model.allocation()) {}

InterpreterBuilder::InterpreterBuilder(const Model* model, const OpResolver& op_resolver,
                                       ErrorReporter* error_reporter,
                                       const InterpreterOptions* options,
                                       const Allocation* allocation)
    : model_(model),
      op_resolver_(op_resolver),
      error_reporter_(error_reporter),
      options_(options ? *options : InterpreterOptions()),
      allocation_(allocation) {}

TfLiteStatus InterpreterBuilder::operator()(std::unique_ptr<Interpreter>* interpreter) {
  const Reporter reporter(error_reporter_);
  return reporter.guard([&] {
    if (!interpreter) return reporter.fail("The builder was given a null output pointer.");
    interpreter->reset();
    return build(*interpreter);
  });
}

TfLiteStatus InterpreterBuilder::operator()(std::unique_ptr<Interpreter>* interpreter,
                                            int num_threads) {
  if (interpreter) interpreter->reset();
  TF_LITE_ENSURE_STATUS(SetNumThreads(num_threads));
  return (*this)(interpreter);
}

TfLiteStatus InterpreterBuilder::SetNumThreads(int num_threads) {
  return Reporter(error_reporter_).attempt([&] {
    TWITE_ASSIGN(num_threads_, twite::resolve_thread_count(num_threads));
    return twite::Status();
  });
}

void InterpreterBuilder::AddDelegate(TfLiteDelegate* delegate) {
  Reporter(error_reporter_).attempt([&] {
    TWITE_REQUIRE(delegate != nullptr, "A null delegate is ignored.");
    delegates_.push_back(delegate);
    return twite::Status();
  });
}

TfLiteStatus InterpreterBuilder::build(std::unique_ptr<Interpreter>& result) {
  auto interpreter = std::make_unique<Interpreter>(error_reporter_);
  twite::Environment& environment = interpreter->environment();
  TF_LITE_ENSURE_STATUS(environment.reporter.check(environment.set_options(options_)));
  environment.allocation = allocation_;
  if (allocation_ != nullptr) {
    twite::model_bytes(interpreter->primary_subgraph().context()) = {
        static_cast<const std::byte*>(allocation_->base()), allocation_->bytes()};
    if (twite::is_in_leased_mapping(model_)) environment.leased_model = model_;
  }
  TF_LITE_ENSURE_STATUS(interpreter->SetNumThreads(num_threads_));
  TF_LITE_ENSURE_STATUS(environment.reporter.check(twite::fill(environment, model_, op_resolver_)));
  for (TfLiteDelegate* delegate : delegates_) {
    TF_LITE_ENSURE_STATUS(interpreter->ModifyGraphWithDelegate(delegate));
  }
  result = std::move(interpreter);
  return kTfLiteOk;
}

}  // namespace tflite::impl
