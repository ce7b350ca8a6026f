// The NIFs behind TFLiteElixir.FlatBufferModel and TFLiteElixir.ErrorReporter.
#include <algorithm>
#include <optional>

#include "library_call.h"
#include "model.h"
#include "nif.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "twite/bundle.h"
#include "twite/metadata.h"

namespace twite::elixir {
namespace {

struct Reporter {
  static constexpr const char* kDescription = "an error reporter";
  static constexpr const char* kHexName = "NifResErrorReporter";

  tflite::ErrorReporter* native;
};

Term give_reporter(Env* env, tflite::ErrorReporter* reporter) {
  return make_resource(env, std::make_shared<Reporter>(Reporter{reporter}));
}

Term reporter_default(Env* env) { return give_reporter(env, collecting_reporter()); }

// `load` gives null after reporting why.
template <class Load>
auto give_model(Env* env, const Ref<Model>& model, const Load& load) {
  check("load the model", [&] {
    model->native = load();
    return model->native ? kTfLiteOk : kTfLiteError;
  });
  const size_t ballast = std::min<size_t>(model->native->allocation()->bytes(), 1 << 20);
  return ok(make_resource(env, model, ballast));
}

auto model_from_file(Env* env, const std::string& path, const Ref<Reporter>& reporter) {
  return give_model(env, std::make_shared<Model>(),
                    [&] { return load_model(path, nullptr, reporter->native); });
}

auto model_from_buffer(Env* env, Term binary, const Ref<Reporter>& reporter) {
  const auto model = std::make_shared<Model>();
  Env* const keeper = model->keeper.get();
  const auto bytes = decoded<std::string_view>(keeper, {enif_make_copy(keeper, binary.raw)});
  return give_model(env, model,
                    [&] { return load_model_from_bytes(bytes, {}, nullptr, reporter->native); });
}

bool model_initialized(Env* /*env*/, const Ref<Model>& model) {
  return model->native->initialized();
}

std::string model_minimum_runtime(Env* /*env*/, const Ref<Model>& model) {
  return model->native->GetMinimumRuntime();
}

bool model_has_custom_operator(Env* /*env*/, const Ref<Model>& model, std::string_view name) {
  const auto* codes = model->native->GetModel()->operator_codes();
  return codes != nullptr && std::any_of(codes->begin(), codes->end(), [name](const auto* code) {
           return code->custom_code() != nullptr && code->custom_code()->string_view() == name;
         });
}

auto model_metadata_entries(Env* /*env*/, const Ref<Model>& model) {
  return ok(model->native->ReadAllMetadata());
}

// The names come from the schema and not from the model, so they may be atoms.
Term encode_field(Env* env, const MetadataField& field) {
  std::vector<Term> children;
  children.reserve(field.children.size());
  for (const MetadataField& child : field.children) children.push_back(encode_field(env, child));
  switch (field.kind) {
    case MetadataField::Kind::kTable: {
      Record record;
      for (size_t i = 0; i < children.size(); ++i) {
        record.emplace_back(field.children[i].name.c_str(), children[i]);
      }
      return make_record(env, record);
    }
    case MetadataField::Kind::kList:
      return encode(env, children);
    case MetadataField::Kind::kInteger:
      return encode(env, static_cast<int64_t>(field.number));
    case MetadataField::Kind::kReal:
      return encode(env, static_cast<float>(field.number));
    default:
      return encode(env, field.text);
  }
}

auto model_metadata_tree(Env* env, const Ref<Model>& model) {
  return ok(encode_field(env, value_of(metadata_tree_of(*model->native))));
}

auto model_packed_files(Env* /*env*/, const Ref<Model>& model) {
  std::vector<std::string> names;
  for (const PackedFile& file : value_of(list_packed_files(*model->native)))
    names.push_back(file.name);
  return ok(names);
}

// twite links no decompressor, and a NIF cannot call Erlang's. So with `expanded` nil, a compressed
// file within the limits gives {:deflated, stream, size}. A second call checks what that expands
// to.
Term model_packed_file(Env* env, const Ref<Model>& model, std::string_view name, Term expanded) {
  const bool is_first_call = is_atom(env, expanded, {"nil"});
  const auto bytes = is_first_call ? std::string_view() : decoded<std::string_view>(env, expanded);
  std::optional<std::tuple<Atom, std::string_view, size_t>> request;
  const auto inflate = [&](std::string_view deflated, char* to, size_t size) {
    if (is_first_call) request = {{"deflated"}, deflated, size};
    if (is_first_call || bytes.size() != size) return false;
    bytes.copy(to, size);
    return true;
  };
  auto contents = read_packed_file(*model->native, name, inflate);
  return request ? encode(env, *request) : encode(env, ok(value_of(std::move(contents))));
}

auto model_reporter(Env* env, const Ref<Model>& model) {
  return ok(give_reporter(env, model->native->error_reporter()));
}

}  // namespace

Part model_part() {
  return {open_resource_types<Reporter, Model>,
          {TWITE_NIF(reporter_default, kNormal), TWITE_NIF(model_from_file, kDirtyIo),
           TWITE_NIF(model_from_buffer, kDirty), TWITE_NIF(model_initialized, kNormal),
           TWITE_NIF(model_minimum_runtime, kNormal), TWITE_NIF(model_metadata_entries, kDirty),
           TWITE_NIF(model_metadata_tree, kDirty), TWITE_NIF(model_packed_files, kDirty),
           TWITE_NIF(model_packed_file, kDirty), TWITE_NIF(model_reporter, kNormal),
           TWITE_NIF(model_has_custom_operator, kNormal)}};
}

}  // namespace twite::elixir
