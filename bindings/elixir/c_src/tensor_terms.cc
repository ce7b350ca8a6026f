// Describes tensors in Elixir's terms.
#include <vector>

#include "tensor.h"
#include "twite/element_types.h"

namespace twite::elixir {
namespace {

// Where Nx has the type, this is its name there.
Term encode_type(Env* env, TfLiteType type) {
  const ElementTypeInfo info = element_type_info(type);
  const auto sized = [&](const char* kind) {
    return encode(env, std::tuple(Atom{kind}, info.bits));
  };
  switch (info.kind) {
    case ElementKind::kFloat:
      return sized("f");
    case ElementKind::kSigned:
      return sized("s");
    case ElementKind::kUnsigned:
      return sized("u");
    case ElementKind::kComplex:
      return sized("c");
    case ElementKind::kMiniFloat:  // Nx's names for these follow no rule.
      if (type == kTfLiteBFloat16) return sized("bf");
      if (type == kTfLiteFloat8E5M2) return sized("f");
      return sized(type == kTfLiteFloat8E4M3FN ? "f8_e4m3fn" : info.name);
    default:
      return encode(env, Atom{info.type == kTfLiteNoType ? "no_type" : info.name});
  }
}

// A TfLiteIntArray or a TfLiteFloatArray. Null is an empty list.
template <class Array>
Term encode_array(Env* env, const Array* array) {
  if (array == nullptr) return {enif_make_list(env, 0)};
  return encode(env, std::vector(array->data, array->data + array->size));
}

Term encode_quantization(Env* env, const TfLiteQuantization& quantization) {
  const bool is_affine = quantization.type == kTfLiteAffineQuantization && quantization.params;
  const auto affine = is_affine ? *static_cast<TfLiteAffineQuantization*>(quantization.params)
                                : TfLiteAffineQuantization{};
  return make_record(env, {{"scale", encode_array(env, affine.scale)},
                           {"zero_point", encode_array(env, affine.zero_point)},
                           {"quantized_dimension", encode(env, affine.quantized_dimension)}});
}

Term encode_level(Env* env, const TfLiteDimensionMetadata& level) {
  const Term format = encode(env, static_cast<int>(level.format));
  if (level.format == kTfLiteDimDense) {
    return make_record(env, {{"format", format}, {"dense_size", encode(env, level.dense_size)}});
  }
  return make_record(env, {{"format", format},
                           {"array_segments", encode_array(env, level.array_segments)},
                           {"array_indices", encode_array(env, level.array_indices)}});
}

Term encode_sparsity(Env* env, const TfLiteSparsity* sparsity) {
  if (sparsity == nullptr) return make_record(env, {});
  std::vector<Term> levels(sparsity->dim_metadata_size);
  for (size_t i = 0; i < levels.size(); ++i)
    levels[i] = encode_level(env, sparsity->dim_metadata[i]);
  return make_record(env, {{"traversal_order", encode_array(env, sparsity->traversal_order)},
                           {"block_map", encode_array(env, sparsity->block_map)},
                           {"dim_metadata", encode(env, levels)}});
}

}  // namespace

Term encode_contents(Env* env, const TfLiteTensor& tensor) {
  return encode(env, std::tuple(encode_type(env, tensor.type), encode_array(env, tensor.dims),
                                bytes_of(tensor)));
}

Term encode_description(Env* env, const TfLiteTensor& tensor) {
  return make_record(env,
                     {{"name", encode(env, tensor.name)},
                      {"type", encode_type(env, tensor.type)},
                      {"shape", encode_array(env, tensor.dims)},
                      {"shape_signature", encode_array(env, TfLiteTensorGetDimsSignature(&tensor))},
                      {"quantization_params", encode_quantization(env, tensor.quantization)},
                      {"sparsity_params", encode_sparsity(env, tensor.sparsity)}});
}

}  // namespace twite::elixir
