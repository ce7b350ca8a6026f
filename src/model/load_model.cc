// Opens a model wherever it lies: in a file of its own, in memory, or in a bundle.

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/platform/file.h"
#include "model/foreign_file.h"
#include "model/formats/bundle.h"
#include "model/guarded_load.h"
#include "model/outcome.h"
#include "model/owned.h"
#include "tensorflow/lite/model_builder.h"

namespace twite {
namespace {

using tflite::Allocation;
using tflite::ErrorReporter;
using tflite::FlatBufferModel;

// One model of a bundle.
class BundledAllocation final : public Allocation {
 public:
  BundledAllocation(Contents model, ErrorReporter* reporter)
      : Allocation(reporter, Type::kMemory), model_(std::move(model)) {}

  const void* base() const override { return model_.bytes.data(); }
  size_t bytes() const override { return model_.bytes.size(); }
  bool valid() const override { return true; }

 private:
  Contents model_;
};

// The model to open.
struct Request {
  std::string file;  // Empty for bytes in memory.
  std::string name;  // Within the file, if that is a bundle.
};

// A name may also end at a folder or at an inner bundle.
std::vector<BundledModel> models_under(const std::vector<BundledModel>& models,
                                       const std::string& name) {
  const std::string folder = name.empty() || name.ends_with('/') ? name : name + '/';
  std::vector<BundledModel> found;
  for (const BundledModel& model : models) {
    if (model.name == name) found.clear();  // A file that was added again replaces its namesake.
    if (model.name == name || model.name.starts_with(folder)) found.push_back(model);
  }
  return found;
}

Contents copy_of(std::string_view bytes) {
  Malloced<char> copy(allocate_zeroed<char>(bytes.size() + 1));
  const std::string_view view(copy.get(), bytes.copy(copy.get(), bytes.size()));
  return {view, std::move(copy)};
}

Result<Contents> take_model(std::string_view bundle, const Request& request,
                            const Inflate& inflate) {
  TWITE_REQUIRE(is_bundle(bundle), "the file is not a bundle, so it has no models inside");
  const Result<std::vector<BundledModel>> models = find_models(bundle, inflate);
  if (!models.ok())
    return Status::failure(models.kind(), "{}",
                           {describe_zip_without_models(bundle, models.message())});
  TWITE_REQUIRE(!models->empty(), "{}", describe_zip_without_models(bundle, ""));
  const std::vector<BundledModel> found = models_under(*models, request.name);
  TWITE_REQUIRE(!found.empty(), "the bundle holds no model '{}', only {}", request.name,
                quote_names(*models));
  TWITE_REQUIRE(found.size() == 1, "it is a bundle of {} models: {}; name one{}", found.size(),
                quote_names(found),
                request.file.empty() ? "" : format(", as in '{}/{}'", request.file, found[0].name));
  TWITE_ASSIGN(Contents contents, extract(found[0].entry, inflate));
  if (contents.owner != nullptr) return contents;
  const bool is_lent = request.file.empty() && found[0].owner == nullptr;
  // With a copy of its own, the model does not keep the rest of the bundle in memory.
  return is_lent ? contents : copy_of(contents.bytes);
}

// In the words that TensorFlow Lite would fail with.
std::string as_report(const Request& request, std::string clause) {
  if (request.name.empty()) return format("{}: {}.", kNotAModel, clause);
  clause[0] = static_cast<char>(std::toupper(clause[0]));
  return format("Could not open '{}{}{}'. {}.", request.file, request.file.empty() ? "" : "/",
                request.name, clause);
}

FlatBufferModel::Ptr open(Allocation::Ptr allocation, const Request& request,
                          const Inflate& inflate, ErrorReporter* reporter) {
  if (!allocation->valid()) return nullptr;  // It has reported why.
  const std::string_view bytes(static_cast<const char*>(allocation->base()), allocation->bytes());
  if (is_bundle(bytes) || !request.name.empty()) {
    Result<Contents> model = take_model(bytes, request, inflate);
    if (!model.ok()) {
      reporter->Report("%s", as_report(request, model.message()).c_str());
      return nullptr;
    }
    allocation = std::make_unique<BundledAllocation>(*std::move(model), reporter);
  }
  return FlatBufferModel::BuildFromAllocation(std::move(allocation), reporter);
}

}  // namespace

Outcome<std::vector<std::string>> list_models(std::string_view bundle, const Inflate& inflate) {
  using Names = std::vector<std::string>;
  return outcome_of<Names>([&]() -> Result<Names> {
    TWITE_REQUIRE(is_bundle(bundle), "it is not a zip archive");
    TWITE_ASSIGN(std::vector<BundledModel> models, find_models(bundle, inflate));
    Names names;
    for (BundledModel& model : models) names.push_back(std::move(model.name));
    return names;
  });
}

FlatBufferModel::Ptr load_model(const std::string& path, const Inflate& inflate,
                                ErrorReporter* reporter) {
  return guarded_load(reporter, [&](ErrorReporter* to) {
    const std::string file = path.substr(0, length_to_file(path));
    const std::string name = path.substr(std::min(file.size() + 1, path.size()));
    return open(std::make_unique<tflite::MMAPAllocation>(file.c_str(), to), {file, name}, inflate,
                to);
  });
}

FlatBufferModel::Ptr load_model_from_bytes(std::string_view bytes, std::string_view name,
                                           const Inflate& inflate, ErrorReporter* reporter) {
  return guarded_load(reporter, [&](ErrorReporter* to) {
    const char* data = bytes.empty() ? "" : bytes.data();
    return open(std::make_unique<tflite::MemoryAllocation>(data, bytes.size(), to),
                {"", std::string(name)}, inflate, to);
  });
}

}  // namespace twite
