// The four steps of a kernel, through whichever callbacks its registration has.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorflow/lite/c/common.h"

namespace twite {

void* init_kernel(TfLiteContext* context, const TfLiteRegistration& registration, const char* data,
                  size_t bytes);
void free_kernel(TfLiteContext* context, const TfLiteRegistration& registration, void* user_data);
TfLiteStatus prepare_kernel(TfLiteContext* context, const TfLiteRegistration& registration,
                            TfLiteNode* node);
TfLiteStatus invoke_kernel(TfLiteContext* context, const TfLiteRegistration& registration,
                           TfLiteNode* node);

// The kernel's TfLiteInPlaceOp bits.
uint64_t in_place_hints(const TfLiteRegistration& registration);

}  // namespace twite
