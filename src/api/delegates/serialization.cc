#include "tensorflow/lite/delegates/serialization.h"

#include <farmhash.h>

#include <algorithm>

#include "base/platform/file.h"
#include "tensorflow/lite/context_util.h"

namespace tflite::delegates {
namespace {

// Enough to tell the subgraphs of a model apart, which is all that the token leaves to do.
constexpr size_t kHashedTensors = 100;

// Each number is followed by a space and each list starts with its length, so no two inputs run
// together into the same text.
void append(std::string& text, uint64_t number) { text.append(std::to_string(number)).append(" "); }

void append_sizes(std::string& text, const TfLiteContext& context, const TfLiteIntArray* tensors) {
  append(text, tensors->size);
  for (const int index : TfLiteIntArrayView(tensors)) {
    append(text, index == kTfLiteOptionalTensor ? 0 : context.tensors[index].bytes);
  }
}

SerializationEntry nodes_entry(TfLiteContext* context, const Serialization& serialization,
                               const std::string& delegate_id) {
  return serialization.GetEntryForDelegate(delegate_id + "_dnodes", context);
}

}  // namespace

std::string StrFingerprint(const void* data, size_t num_bytes) {
  return std::to_string(util::Fingerprint64(static_cast<const char*>(data), num_bytes));
}

TfLiteStatus SerializationEntry::SetData(TfLiteContext* context, const char* data,
                                         size_t size) const {
  if (path_.empty()) {
    TF_LITE_MAYBE_KERNEL_LOG(context, "Could not write a cache entry, since no folder is set.");
    return kTfLiteDelegateDataWriteError;
  }
  // The contents are the delegate's own, so only the fingerprint in its name marks the file as
  // ours.
  const std::string_view contents(data, size);
  const twite::Status status = twite::replace_cache_file(path_, /*magic=*/"", {&contents, 1});
  if (status.ok()) return kTfLiteOk;
  TF_LITE_MAYBE_KERNEL_LOG(context, "Could not write %s.", status.message());
  return kTfLiteDelegateDataWriteError;
}

TfLiteStatus SerializationEntry::GetData(TfLiteContext* context, std::string* data) const {
  if (data == nullptr) return kTfLiteError;
  data->clear();
  twite::Result<std::string> contents = twite::read_file(path_);
  if (!contents.ok()) {
    TF_LITE_MAYBE_KERNEL_LOG(context, "Could not read '%s'. %s.", path_.c_str(),
                             contents.message());
    return kTfLiteDelegateDataReadError;
  }
  *data = *std::move(contents);
  return data->empty() ? kTfLiteDelegateDataNotFound : kTfLiteOk;
}

Serialization::Serialization(const SerializationParams& params)
    : model_token_(params.model_token != nullptr ? params.model_token : ""),
      cache_dir_(params.cache_dir != nullptr ? params.cache_dir : "") {}

SerializationEntry Serialization::GetEntryForKernel(const std::string& custom_key,
                                                    TfLiteContext* context,
                                                    const TfLiteDelegateParams* partition) const {
  std::string text;
  append(text, model_token_.size());
  append(text, custom_key.size());
  text += model_token_ + custom_key;
  if (context != nullptr) {
    append(text, context->tensors_size);
    for (size_t i = 0; i < std::min(context->tensors_size, kHashedTensors); ++i) {
      append(text, context->tensors[i].bytes);
    }
  }
  if (context != nullptr && partition != nullptr) {
    append(text, partition->nodes_to_replace->size);
    for (const int node : TfLiteIntArrayView(partition->nodes_to_replace)) append(text, node);
    append_sizes(text, *context, partition->input_tensors);
    append_sizes(text, *context, partition->output_tensors);
  }
  const uint64_t fingerprint = util::Fingerprint64(text.data(), text.size());
  if (cache_dir_.empty()) return {"", fingerprint};
  return {cache_dir_ + "/" + model_token_ + "_" + std::to_string(fingerprint) + ".bin",
          fingerprint};
}

TfLiteStatus SaveDelegatedNodes(TfLiteContext* context, Serialization* serialization,
                                const std::string& delegate_id, const TfLiteIntArray* node_ids) {
  if (node_ids == nullptr) return kTfLiteError;
  return nodes_entry(context, *serialization, delegate_id)
      .SetData(context, reinterpret_cast<const char*>(node_ids),
               TfLiteIntArrayGetSizeInBytes(node_ids->size));
}

TfLiteStatus GetDelegatedNodes(TfLiteContext* context, Serialization* serialization,
                               const std::string& delegate_id, TfLiteIntArray** node_ids) {
  if (node_ids == nullptr) return kTfLiteError;
  std::string bytes;
  TF_LITE_ENSURE_STATUS(nodes_entry(context, *serialization, delegate_id).GetData(context, &bytes));
  int count = -1;
  if (bytes.size() >= sizeof(count)) std::memcpy(&count, bytes.data(), sizeof(count));
  if (TfLiteIntArrayGetSizeInBytes(count) != bytes.size()) {
    TF_LITE_MAYBE_KERNEL_LOG(context, "The cached nodes of '%s' are damaged.", delegate_id.c_str());
    return kTfLiteDelegateDataReadError;
  }
  *node_ids = TfLiteIntArrayCreate(count);
  if (*node_ids == nullptr) return kTfLiteError;
  std::memcpy(*node_ids, bytes.data(), bytes.size());
  return kTfLiteOk;
}

}  // namespace tflite::delegates
