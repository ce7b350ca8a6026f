// The types that applications, operators and delegates all share.
#pragma once

#include <stdint.h>

#define TFL_CAPI_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
// Exports a C++ name that TensorFlow Lite has too, under a symbol of its own, so that one process
// can hold both runtimes. On a class it covers every member. But a tagged class cannot be declared
// ahead, so those that programs often declare themselves have it on each function instead.
#define TWITE_API __attribute__((visibility("default"), abi_tag("twite")))

extern "C" {
#endif

typedef enum TfLiteStatus {
  kTfLiteOk = 0,
  kTfLiteError = 1,
  kTfLiteDelegateError = 2,         // A delegate failed; the graph still runs without it.
  kTfLiteApplicationError = 3,      // The delegate and the graph do not suit each other.
  kTfLiteDelegateDataNotFound = 4,  // This and the next two concern a delegate's cache.
  kTfLiteDelegateDataWriteError = 5,
  kTfLiteDelegateDataReadError = 6,
  kTfLiteUnresolvedOps = 7,  // A custom operator has no kernel.
  kTfLiteCancelled = 8,
  kTfLiteOutputShapeNotKnown = 9,  // From `prepare`: the shape is settled only by `invoke`.
} TfLiteStatus;

// Element types. Those of 2 and 4 bits are packed, first element in the lowest bits.
typedef enum TfLiteType {
  kTfLiteNoType = 0,
  kTfLiteFloat32 = 1,
  kTfLiteInt32 = 2,
  kTfLiteUInt8 = 3,
  kTfLiteInt64 = 4,
  kTfLiteString = 5,
  kTfLiteBool = 6,
  kTfLiteInt16 = 7,
  kTfLiteComplex64 = 8,
  kTfLiteInt8 = 9,
  kTfLiteFloat16 = 10,
  kTfLiteFloat64 = 11,
  kTfLiteComplex128 = 12,
  kTfLiteUInt64 = 13,
  kTfLiteResource = 14,
  kTfLiteVariant = 15,
  kTfLiteUInt32 = 16,
  kTfLiteUInt16 = 17,
  kTfLiteInt4 = 18,
  kTfLiteBFloat16 = 19,
  kTfLiteInt2 = 20,
  kTfLiteUInt4 = 21,
  kTfLiteFloat8E4M3FN = 22,
  kTfLiteFloat8E5M2 = 23,
} TfLiteType;

// A stored value `q` stands for `scale * (q - zero_point)`.
typedef struct TfLiteQuantizationParams {
  float scale;
  int32_t zero_point;
} TfLiteQuantizationParams;

// How one level of a sparse tensor is stored.
typedef enum TfLiteDimensionType {
  kTfLiteDimDense = 0,
  kTfLiteDimSparseCSR = 1,
} TfLiteDimensionType;

// Handles to a TfLiteContext, a TfLiteNode and a TfLiteTensor that hide their layout.
typedef struct TfLiteOpaqueContext TfLiteOpaqueContext;
typedef struct TfLiteOpaqueNode TfLiteOpaqueNode;
typedef struct TfLiteOpaqueTensor TfLiteOpaqueTensor;

typedef struct TfLiteDelegate TfLiteDelegate;
typedef struct TfLiteOpaqueDelegateStruct TfLiteOpaqueDelegateStruct;

// Either way the object behind the pointer is a TfLiteDelegate.
#if (defined(TFLITE_USE_OPAQUE_DELEGATE) && TFLITE_USE_OPAQUE_DELEGATE) || \
    (defined(TFLITE_WITH_STABLE_ABI) && TFLITE_WITH_STABLE_ABI)
typedef TfLiteOpaqueDelegateStruct TfLiteOpaqueDelegate;
#else
typedef TfLiteDelegate TfLiteOpaqueDelegate;
#endif

#ifdef __cplusplus
}  // extern "C"
#endif
