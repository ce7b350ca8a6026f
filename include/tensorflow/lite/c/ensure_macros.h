// The checks that kernels are written with. Include them through common.h.
#pragma once

#define TF_LITE_KERNEL_LOG(context, ...)            \
  do {                                              \
    (context)->ReportError((context), __VA_ARGS__); \
  } while (0)

// Accepts a null context.
#define TF_LITE_MAYBE_KERNEL_LOG(context, ...)                                   \
  do {                                                                           \
    TfLiteContext* const tflite_log_context = (context);                         \
    if (tflite_log_context) TF_LITE_KERNEL_LOG(tflite_log_context, __VA_ARGS__); \
  } while (0)

// Unless `condition` holds, reports the message and returns kTfLiteError.
#define TF_LITE_ENSURE_MSG(context, condition, ...) \
  do {                                              \
    if (!(condition)) {                             \
      TF_LITE_KERNEL_LOG((context), __VA_ARGS__);   \
      return kTfLiteError;                          \
    }                                               \
  } while (0)

// These make up the message from their arguments, which they evaluate again on failure.
#define TF_LITE_ENSURE(context, condition) \
  TF_LITE_ENSURE_MSG(context, condition, "%s:%d %s does not hold", __FILE__, __LINE__, #condition)

#define TF_LITE_ENSURE_EQ(context, a, b)                                                           \
  TF_LITE_ENSURE_MSG(context, (a) == (b), "%s:%d %s != %s (%lld != %lld)", __FILE__, __LINE__, #a, \
                     #b, (long long)(a), (long long)(b))

#define TF_LITE_ENSURE_TYPES_EQ(context, a, b)                                                     \
  TF_LITE_ENSURE_MSG(context, (a) == (b), "%s:%d %s != %s (%s != %s)", __FILE__, __LINE__, #a, #b, \
                     TfLiteTypeGetName(a), TfLiteTypeGetName(b))

#define TF_LITE_ENSURE_NEAR(context, a, b, epsilon)                                         \
  TF_LITE_ENSURE_MSG(context, ((a) > (b) ? (a) - (b) : (b) - (a)) <= (epsilon),             \
                     "%s:%d %s is too far from %s (%g and %g)", __FILE__, __LINE__, #a, #b, \
                     (double)(a), (double)(b))

// Evaluates `status` once, and returns it unless it is kTfLiteOk.
#define TF_LITE_ENSURE_STATUS(status)                     \
  do {                                                    \
    const TfLiteStatus tflite_status = (status);          \
    if (tflite_status != kTfLiteOk) return tflite_status; \
  } while (0)

// The same, but first reports the message that may follow. Without one, any context will do.
#define TF_LITE_ENSURE_OK(context, status, ...)                     \
  do {                                                              \
    const TfLiteStatus tflite_status = (status);                    \
    if (tflite_status != kTfLiteOk) {                               \
      __VA_OPT__(TF_LITE_MAYBE_KERNEL_LOG((context), __VA_ARGS__);) \
      return tflite_status;                                         \
    }                                                               \
  } while (0)
