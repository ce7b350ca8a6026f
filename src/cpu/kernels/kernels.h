#pragma once

// The microkernels, as a table of functions for each instruction set. They know only pointers and
// strides, which are in bytes. Any of them may read up to kOverread bytes past the end of a row,
// and none writes past one unless it says so.

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/element_type.h"
#include "ir/functions.h"

namespace twite::cpu {

inline constexpr int kOverread = 64;
inline constexpr int kMaxPanelVectors = 4;
inline constexpr int32_t kMaxArgMaxLength = (1 << 23) - 1;

template <class Byte>
struct Strided {
  Byte* data = nullptr;
  int64_t stride = 0;
};
using InputRows = Strided<const std::byte>;
using OutputRows = Strided<std::byte>;

// How to read a byte of an int8 or uint8 tensor: (byte ^ flip) - zero_point, times the scale. An
// int16 has no flip.
struct ByteFormat {
  int32_t flip = 0;        // 0x80 for int8, which makes it a uint8.
  int32_t zero_point = 0;  // After the flip.
  float scale = 1;
};

// The last thing done to a result. A float is clamped. A level is multiplied, clamped, rounded and
// offset, as by Rounding, whose bounds are given here without the zero point.
struct Finish {
  float min = 0;
  float max = 0;
  float multiplier = 1;
  int32_t zero_point = 0;
};

// Most layers end in a ReLU, and then a sum need not be converted to be requantized. Added to the
// bits of 2^23, as part of the bias, it makes the float 2^23 + sum. One fused multiply-add with the
// addend -2^23 * multiplier then gives sum * multiplier, rounded once as it always is:
//
//   sum    float         times 0.625, less 5242880
//    36    2^23 + 36     22.5
//   -36    2^23 - 18     -11.25     wrong, as floats are denser there, but the ReLU makes it zero
//
// Sums from 2^23 on come out too large, which is as harmless if they saturate anyway.
// cpu/weights/channel_constants.cc checks that. Such a requantization is called rectified.
inline constexpr uint32_t kRectifiedOrigin = 0x4B000000;
struct Rectification {
  int addends = 0;  // How far beyond each multiplier its addend lies, or zero if there is none.
  bool fits_shorts = false;  // Whether no result overflows int16 before it is clamped.
};

// The operands of a matrix product. Each step of its inner loop takes a 32-bit word of the left
// operand, and one word for each column from a panel of the right.
enum class Operands : uint8_t {
  kFloat,        // One float32.
  kPairs,        // Two int16.
  kNarrowPairs,  // Two int16, with the weights stored as int8 and widened as they are loaded.
  kQuads,        // Four bytes, as `Kernels::quads` says, and four int8 weights.
  kHalves,       // Two float16, which are also added up in that precision. The results are float32.
};

constexpr bool are_integers(Operands kind) {
  return kind != Operands::kFloat && kind != Operands::kHalves;
}

// Such weights are centred on the middle of their type, and not on their zero point.
constexpr bool has_int8_weights(Operands kind) {
  return kind == Operands::kQuads || kind == Operands::kNarrowPairs;
}

template <class T>
struct ByOperands {
  T floats, pairs, narrow_pairs, quads, halves;

  const T& operator[](Operands kind) const {
    switch (kind) {
      case Operands::kFloat:
        return floats;
      case Operands::kPairs:
        return pairs;
      case Operands::kNarrowPairs:
        return narrow_pairs;
      case Operands::kQuads:
        return quads;
      case Operands::kHalves:
        return halves;
    }
    __builtin_unreachable();
  }
};

// How instruction sets differ in their products of quads.
struct QuadTraits {
  bool is_signed = false;  // Whether the left operand is int8, or else uint8.
  // Whether the products of two successive steps are first added in 16 bits. That is exact unless
  // both weights are -128.
  bool adds_steps_in_shorts = false;
};

struct GemmArgs {
  // Row r is the concatenation of the segments at lhs + row_offsets[r] + segment_offsets[s].
  const std::byte* lhs;
  const int32_t* row_offsets;
  const int32_t* segment_offsets;
  int segments;
  int steps;  // In each segment.
  const std::byte* panel;
  // Fetched into the second-level cache meanwhile, so that the next panel does not wait for memory.
  const std::byte* upcoming;
  int64_t upcoming_bytes;
  // What the sums start from, in their type: a bias, with a stride of zero, or, unless the
  // weights are int8, earlier sums. Without data, they start from zero.
  InputRows initial;
  const int32_t* row_biases;  // For int8 weights and a bias: null, or what is added to each row.
  // One for each column, in place of the finish's. If null, integer sums are stored as they are.
  const float* multipliers;
  Rectification rectification;
  Finish finish;
  OutputRows out;
  int rows;
  int columns;
  // For floats, and without data if not wanted: what is added before the finish, and the slope of
  // each column for a PReLU after it.
  InputRows residual;
  const float* slopes;
};

struct Gemm {
  void (*run)(const GemmArgs&) = nullptr;
  int tile_rows = 0;
  float cycles = 0;  // For one step of one vector of sums.
  // For one row of one segment, or null. It takes `streams` runs of `panels` whole panels each, all
  // of which follow one another, and reads the runs side by side. One core draws half as much again
  // from memory in four streams as in one.
  void (*run_streams)(const GemmArgs&, int panels) = nullptr;
  int streams = 0;
};

// By the panel's width in vectors, less one. Widths for which there are too few registers have
// tiles of one row.
using Gemms = std::array<Gemm, kMaxPanelVectors>;

// Sums the first `bytes` of each segment of each row of a product with int8 weights, and gives
// `factor * sum + addend`. As row biases, these allow for weights with a zero point.
struct RowSumArgs {
  int bytes;
  uint32_t factor;
  uint32_t addend;
  int32_t* out;
};

// Scattered rows of floats times weights that are not packed: a row of `depth` for each column.
struct StoredProductArgs {
  const float* const* rows;
  float* const* outputs;
  int row_count;
  InputRows weights;
  InputRows scales;  // Of integers: a float for each block.
  int bits;          // 32 for floats, or 8 or 4 for signed integers.
  int columns;
  int depth;
  int block_size;  // Whole vectors, and it divides the depth.
};

// How a window slides along a row.
struct Slide {
  int input;
  int output;
  int taps;
  int stride;
  int dilation;
  int padding;
};

// One output row of a depthwise convolution or a pool.
struct WindowArgs {
  const std::byte* const* rows;  // The input rows under the window, without those in the padding.
  int row_count;
  int64_t pixel_stride;
  Slide slide;
  int channels;
  ByteFormat format;
  Finish finish;
  OutputRows out;
};

// The weights lack their zero point. They are floats, even for bytes, since sums of up to
// kMaxByteTaps products are exact in them; or int16, where `Kernels::has_short_taps` says so.
// For an int16 input they are int32, and the bias is in two halves, as WideSums are.
struct DepthwiseFilter {
  // [channel vector][tap][lane], from the first row in `WindowArgs::rows`.
  const std::byte* weights;
  int64_t vector_stride;
  const void* bias;
  const float* multipliers;
  const int32_t* high_bias;
};
inline constexpr int kMaxByteTaps = 256;

// How a depthwise convolution of bytes multiplies several taps at once, with the input's zero point
// left in. The window's stride is one, or two without dilation.
enum class TapGroups : uint8_t {
  kNone,
  // Three, five or seven rows of three or five taps, as int16 without their zero point:
  // [channel vector][pair][lane][2]. The first row's taps are paired in turn, the last with a zero.
  // Then each two rows are paired, column by column.
  kShortPairs,
  // 3x3 of int8, none of which is -128: [8 channels][column][row][channel].
  kBytePairs,
  // 3x3 or 5x5, centred on the middle of their type: [8 channels][column][4 rows][channel][row].
  // A uint8 input is flipped to int8.
  kQuads,
};
inline constexpr int kMaxGroupedRows = 7;
struct GroupedFilter {
  const std::byte* weights;
  const int32_t* bias;  // It allows for the input's zero point.
  const float* multipliers;
  Rectification rectification;
  int32_t correction;        // For kQuads: what each weight lacks, from -127 to 127.
  const std::byte* padding;  // The input's zero point, for each channel.
  int height;
  int first_row;  // Of the window: the first of `WindowArgs::rows`.
};

// One output row of a bilinear resize.
struct ColumnSample {
  int32_t low;
  int32_t high;
  float fraction;
};
struct ResizeArgs {
  const std::byte* top;
  const std::byte* bottom;
  float fraction;
  int64_t pixel_stride;
  const ColumnSample* columns;
  int width;
  int channels;
  ByteFormat format;
  OutputRows out;
};

struct ResizeKernels {
  void (*row)(const ResizeArgs&);
  // The same in two steps, for a dense output. Many rows can share the first, which ignores the
  // fraction. Its lines are dense floats: the top row at each column, then the rise to the bottom.
  void (*stretch)(const ResizeArgs&, float* lines);
  void (*blend)(const ResizeArgs&, const float* lines);
};

// Winograd's transform of one row of tiles, between the image and [tile][position][channel].
struct WinogradArgs {
  std::byte* image;
  int64_t row_stride;
  int64_t pixel_stride;
  std::byte* tiles;
  int64_t tile_stride;
  int64_t position_stride;
  int channels;
  // In output pixels. The last tile may be cut off by either.
  int width;
  int height;
  // Of the output transform only.
  const void* bias;
  const float* multipliers;
  Finish finish;
  // For floats. Each tile gets a bit for each vector of channels whose sums cannot be trusted.
  uint8_t* doubts;
};
// One vector of channels of one tile, summed directly.
struct DirectTileArgs {
  const float* pixels;  // Those under the tile, dense.
  int inputs;
  InputRows weights;     // Transformed, by position.
  int64_t input_stride;  // Within a position.
};
struct Winograd {
  void (*input)(const WinogradArgs&);  // Writes whole vectors.
  void (*output)(const WinogradArgs&);
  // For floats. Of the first arguments, it takes those that describe the output.
  void (*direct)(const WinogradArgs&, const DirectTileArgs&) = nullptr;
};

struct MapOperand {
  InputRows rows;
  bool splat = false;  // One element stands for its whole row.
  ByteFormat format;
};

// An elementwise function over a block. The output may be either operand.
struct MapArgs {
  MapOperand a;
  MapOperand b;
  const uint8_t* table;
  Finish finish;
  OutputRows out;
  int64_t rows;
  int64_t columns;
};
using Map = void (*)(const MapArgs&);

// A function of whole rows.
struct RowArgs {
  InputRows in;
  OutputRows out;
  int64_t rows;
  int64_t columns;
  float parameter;
  ByteFormat format;
  int64_t index_bytes;
};
using RowFunction = void (*)(const RowArgs&);

// Turns the integer sums of a hybrid product into floats, in place.
struct RescaleArgs {
  OutputRows sums;
  int rows;
  int columns;
  const ByteFormat* formats;   // In which each row of the activations was multiplied.
  const int32_t* weight_sums;  // Null if the activations were multiplied without their zero point.
  const float* weight_scales;
  const float* bias;
  Finish finish;
};

// Products with narrow weights, whose panels cpu/weights/narrow_packing.h describes.
inline constexpr int kNarrowWidth = 2;  // In vectors.
inline constexpr int kGroupInputs = 32;

struct NarrowFormat {
  int bits;
  int inputs;
  int block;
  int block_units;  // The vectors of each block's weights, for one vector of columns.
  int scale_bytes;  // Two or four, or zero for float16 weights.
  bool has_zero_points;
  float zero_point;  // Otherwise. Both kinds are for the levels as they are stored, without a sign.
  int64_t panel_bytes;
};

// Part of a row of the input of a hybrid product, with a scale of its own.
struct QuantizedGroup {
  int8_t levels[kGroupInputs];  // In the order in which the weights come out of their bytes.
  float scale;
  float sum;  // Of the levels.
};

struct NarrowArgs {
  NarrowFormat format;
  const std::byte* panels;
  InputRows lhs;
  const float* bias;
  Finish finish;
  OutputRows out;
  int rows;
  int columns;
};

// For one width of weights.
struct NarrowKernels {
  // One panel as floats, `stride` bytes for each input. It may write a vector too many.
  void (*widen)(const NarrowFormat&, const std::byte* panel, OutputRows out);
  // One row of floats, with the answer that `widen` and a float product give.
  void (*multiply_row)(const NarrowArgs&);
  // Below eight bits: from a row of floats to its groups, and rows of those times the weights.
  void (*quantize)(const NarrowFormat&, const float* row, QuantizedGroup* groups) = nullptr;
  void (*multiply_groups)(const NarrowArgs&) = nullptr;
  int tile_rows = 1;
};

struct ByBits {
  NarrowKernels two, four, eight, sixteen;

  const NarrowKernels& operator[](int bits) const {
    return bits == 2 ? two : bits == 4 ? four : bits == 8 ? eight : sixteen;
  }
};

// A matrix of weights without its zeros. Each output has a list of entries in the order of their
// inputs. An entry is the index of an input, and the weights of `run` inputs from there on.
inline constexpr int kSparseSlice = 96;  // Inputs. A tile of them stays in the first cache.
inline constexpr int kMaxSparseVectors = 8;
inline constexpr int kMaxSparsePixels = 64;
struct SparseMatrix {
  const uint16_t* indices;
  const float* weights;
  const int32_t* starts;  // Of the entries, [output][slice], and then their end.
  int inputs;
  int slices;
  int run;  // One or four.
};

struct SparseArgs {
  SparseMatrix matrix;  // From the first column on.
  InputRows lhs;
  const float* bias;
  Finish finish;
  OutputRows out;
  int rows;
  int columns;
  // For a tile: a line of its pixels for each input of a slice, and each column of whole quads.
  std::byte* scratch;
};

// One pixel of an ir::Select. An operand's stride is its element's size, or zero if one element
// stands for all.
struct SelectArgs {
  InputRows condition;
  InputRows if_true;
  InputRows if_false;
  std::byte* out;
  int64_t columns;
};

// One pixel of an ir::Rotate.
struct RotateArgs {
  const float* x;
  const float* cos;
  const float* sin;
  float* out;
  int half;
  int second_factors;  // Where the factors of the second half begin.
};

// Floats where they lie. These strides count elements.
struct FloatMatrix {
  const float* data;
  int64_t row_stride;
  int64_t column_stride;

  FloatMatrix transposed() const { return {data, column_stride, row_stride}; }
};

// `a` [rows, depth] times `b` [depth, columns]. Either `b` has a column stride of one, or both have
// a stride of one along the depth. Nothing is read beyond them.
struct StridedProductArgs {
  FloatMatrix a;
  FloatMatrix b;
  float* out;
  int64_t out_stride;
  int rows;
  int columns;
  int depth;
  bool accumulates;
};

// One step of a running softmax, as cpu/steps/attention_tile.h describes it.
struct WeighArgs {
  float* scores;  // They become weights.
  float* peaks;
  float* totals;
  float* sums;
  int queries;
  int keys;
  int channels;
};

// Part of some columns of weights, as they lie in the model. cpu/steps/wide_gemm.h describes the
// products of int16 rows that read them.
struct StoredColumns {
  InputRows columns;
  const std::byte* end;  // Of all the weights. Nothing is read beyond it.
  int count;
  int length;
};

// Right operands for Operands::kPairs, with room for a vector's worth of steps too many.
struct PairPanels {
  std::byte* lower;
  std::byte* upper;  // For int16 weights: their signed upper bytes. `lower` then has the rest.
  int64_t step_bytes;
};

// Each is high * 2^kLowBits + low + upper * 256. The arrays are dense, with whole vectors.
inline constexpr int kLowBits = 24;
struct WideSums {
  InputRows high;
  int32_t* low;
  const int32_t* upper;  // It may be null. Only `carry` reads it.
  int32_t* carried;      // Where `carry` puts the new high halves.
  int rows;
  int width;
};

struct WideResults {
  const float* multipliers;
  Finish finish;
  OutputRows out;
  int columns;
};

struct WideKernels {
  void (*pack_bytes)(const StoredColumns&, const PairPanels&);
  void (*pack_shorts)(const StoredColumns&, const PairPanels&);
  // One row times int8 columns. It may add to a whole vector of sums.
  void (*add_dot_products)(const StoredColumns&, const std::byte* row, int32_t* sums);
  void (*carry)(const WideSums&);  // Leaves kLowBits in each low half.
  void (*requantize)(const WideSums&, const WideResults&);
};

template <class Function>
struct ByElement {
  Function floats;
  Function bytes;
  Function shorts = {};

  Function operator[](bool is_bytes) const { return is_bytes ? bytes : floats; }
  Function operator[](ElementType type) const {
    return type == ElementType::kInt16 ? shorts : (*this)[is_8_bit_integer(type)];
  }
};

struct Kernels {
  const char* name;
  int lanes;  // The 32-bit elements in a vector.
  // Estimates of cycles suppose two units for whole vectors. The cores that stop at plain NEON,
  // such as Cortex-A53 and A72, do half as much in a cycle. `Gemm::cycles` already allows for this.
  float slowness = 1;

  ByOperands<Gemms> gemm;
  bool rectifies;        // Whether these and `grouped_depthwise` take a Rectification.
  bool gains_by_shorts;  // Whether they are faster where that `fits_shorts`.
  QuadTraits quads;
  void (*sum_rows)(const GemmArgs&, const RowSumArgs&);
  // From bytes to the left operand of a product. They write whole vectors.
  RowFunction to_pairs, to_quads;
  void (*rescale)(const RescaleArgs&);
  ByBits narrow;
  WideKernels wide;
  void (*multiply_stored)(const StoredProductArgs&);
  Winograd winograd_2x2, winograd_4x4, winograd_pairs_2x2;

  ByElement<void (*)(const WindowArgs&, const DepthwiseFilter&)> depthwise;
  bool has_short_taps;  // For bytes.
  TapGroups tap_groups;
  void (*grouped_depthwise)(const WindowArgs&, const GroupedFilter&);
  // Each output pixel has a multiplier, by which an average allows for the taps outside.
  ByElement<void (*)(const WindowArgs&, const float* multipliers)> sum_pool;
  ByElement<void (*)(const WindowArgs&)> max_pool;
  ByElement<ResizeKernels> resize;

  // Those of ir/functions.inc.
  Map (*unary)(ir::UnaryFunction);
  ByElement<Map> (*binary)(ir::BinaryFunction);
  Map quantize, dequantize, to_float16, from_float16, lookup, copy;
  ByElement<Map> to_shorts, from_shorts;
  Map lookup_shorts;

  RowFunction softmax;             // The parameter is beta.
  RowFunction normalize;           // The parameter is added to the variance.
  RowFunction rms_norm;            // The parameter is added to the mean square.
  RowFunction sum;                 // The parameter multiplies it.
  ByElement<RowFunction> arg_max;  // One index for each row, of `index_bytes`.
  // Two floats: the least and the greatest of the row and zero. The latter is NaN unless the whole
  // row is finite.
  RowFunction range;

  // A tile has a vector's worth of rows in each register, and takes as many rows as fit.
  void (*multiply_sparse_tile)(const SparseArgs&);
  void (*multiply_sparse_rows)(const SparseArgs&);

  void (*select)(const SelectArgs&);
  void (*rotate)(const RotateArgs&);

  RowFunction widen_halves;  // From float16. It reads nothing beyond its rows.
  void (*multiply_strided)(const StridedProductArgs&);
  // For dense matrices with a row for each query, or with a column. The columns are whole vectors.
  void (*weigh_rows)(const WeighArgs&);
  void (*weigh_columns)(const WeighArgs&);

  bool has(Operands kind) const { return gemm[kind][0].run != nullptr; }
};

// Each is compiled for its own instruction set, and may be called only where that exists.
Kernels portable_kernels();
Kernels avx2_kernels();
Kernels avx_vnni_kernels();
Kernels avx512_kernels();
Kernels avx512_vnni_kernels();
Kernels neon_kernels();
Kernels neon_dot_kernels();
Kernels neon_i8mm_kernels();
// The products of float16, for an AArch64 processor that has its arithmetic.
Gemms neon_half_gemms();

}  // namespace twite::cpu
