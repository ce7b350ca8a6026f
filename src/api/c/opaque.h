// An opaque handle is the address of the plain struct.
#pragma once

#include "tensorflow/lite/c/c_api_opaque.h"

namespace twite {

inline TfLiteTensor* plain(TfLiteOpaqueTensor* tensor) {
  return reinterpret_cast<TfLiteTensor*>(tensor);
}
inline const TfLiteTensor* plain(const TfLiteOpaqueTensor* tensor) {
  return reinterpret_cast<const TfLiteTensor*>(tensor);
}
inline TfLiteNode* plain(TfLiteOpaqueNode* node) { return reinterpret_cast<TfLiteNode*>(node); }
inline const TfLiteNode* plain(const TfLiteOpaqueNode* node) {
  return reinterpret_cast<const TfLiteNode*>(node);
}
inline TfLiteContext* plain(TfLiteOpaqueContext* context) {
  return reinterpret_cast<TfLiteContext*>(context);
}
inline const TfLiteContext* plain(const TfLiteOpaqueContext* context) {
  return reinterpret_cast<const TfLiteContext*>(context);
}

// Hands out a list of indices through the two output parameters of a C function.
inline TfLiteStatus hand_out(const int* indices, int count, const int** indices_out,
                             int* count_out) {
  if (indices_out == nullptr || count_out == nullptr) return kTfLiteError;
  *indices_out = indices;
  *count_out = count;
  return kTfLiteOk;
}

}  // namespace twite
