#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "base/float16.h"
#include "gpu/fusion.h"
#include "gpu/plan.h"

namespace twite::gpu {

// The contents of a constant buffer, which start as zeros.
class Constant {
 public:
  Constant(Format format, int64_t elements)
      : format_(format), bytes_(elements * bytes_of(format)) {}

  // `index` counts lanes. A word is one lane, and gets the bits of the float.
  void set(int64_t index, float value) {
    if (format_ == Format::kHalf4) return put(index, to_float16(value));
    if (format_ == Format::kByte4) return put(index, static_cast<uint8_t>(value));
    put(index, value);
  }

  template <class T>
  void put(int64_t index, T value) {
    std::memcpy(&bytes_[index * sizeof value], &value, sizeof value);
  }

 private:
  friend class PlanBuilder;

  Format format_;
  std::vector<std::byte> bytes_;
};

// Element `index` of an array of floats or bytes.
inline float element_of(const std::byte* data, ElementType type, int64_t index) {
  if (type == ElementType::kInt8) return static_cast<int8_t>(data[index]);
  if (type == ElementType::kUInt8) return static_cast<uint8_t>(data[index]);
  float value = 0;
  std::memcpy(&value, data + index * sizeof value, sizeof value);
  return value;
}

// What is subtracted from the levels of a value on the device.
inline float zero_point_of(const ir::Value& value) {
  return value.is_bytes() ? static_cast<float>(value.quantization.zero_point) : 0;
}

// One vector for each thread.
inline Grid grid_of(const ir::Value& value) {
  return {value.pixels(), slices_of(value.channels())};
}

// A plan in the making, and the place of each value in it.
class PlanBuilder {
 public:
  PlanBuilder(const ir::Graph& graph, const Settings& settings)
      : graph_(graph), settings_(settings), storage_(graph.value_count()) {}

  const ir::Value& operator[](ir::ValueId id) const { return graph_[id]; }
  const Settings& settings() const { return settings_; }
  Plan& plan() { return plan_; }

  // Reads the weights of a node, if it has any, in place of those of the one before.
  Status load_weights(const ir::Node& node);
  const std::byte* weights() const { return weights_.get(); }

  // That of activations and weights.
  Format real_format() const {
    return settings_.precision == GpuPrecision::kFloat32 ? Format::kFloat4 : Format::kHalf4;
  }

  // The first call for a value gives it a buffer.
  Storage storage_of(ir::ValueId id);
  // Makes `alias`, which has no buffer yet, another name for `original`.
  void share(ir::ValueId alias, ir::ValueId original) { storage_[alias] = storage_of(original); }

  Storage add_buffer(Format format, int64_t elements);
  Storage add_constant(Constant constant);
  // A constant of one pixel.
  Storage add_channels(std::span<const float> channels);

  // Binds a value as `source`, with the parameters `source_channels` and `source_slices`.
  void read_source(Kernel& kernel, ir::ValueId id);
  // The same, and defines SOURCE_ELEMENT(i) for the elements in row-major order.
  void read_elements(Kernel& kernel, ir::ValueId id);

  // Names the kernel after its chain.
  void add(Kernel kernel, const Chain& chain);

 private:
  Constant packed(const ir::Value& value) const;

  const ir::Graph& graph_;
  const Settings& settings_;
  std::vector<std::optional<Storage>> storage_;
  ir::Bytes weights_;
  Plan plan_;
};

}  // namespace twite::gpu
