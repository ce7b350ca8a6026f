#include "fake_delegate.h"

#include <utility>

#include "runtime/services.h"

namespace twite::testing {
namespace {

FakeDelegate& fake(void* data) { return *static_cast<FakeDelegate*>(data); }

TfLiteStatus write_marker(TfLiteContext* context, TfLiteNode* node) {
  for (int i = 0; i < node->outputs->size; ++i) fill(output_of(context, node, i), kDelegated);
  return kTfLiteOk;
}

}  // namespace

void PrintTo(const GroupSeen& group, std::ostream* out) {
  *out << ::testing::PrintToString(std::vector<List>{group.nodes, group.inputs, group.outputs});
}

FakeDelegate::FakeDelegate(int64_t flags, std::optional<List> claims)
    : claims(std::move(claims)),
      prepare([this](TfLiteContext* context) { return claim(context); }),
      kernel_invoke(write_marker) {
  raw_.data_ = this;
  raw_.flags = flags;
  raw_.Prepare = [](TfLiteContext* context, TfLiteDelegate* self) {
    fake(self->data_).prepared_subgraphs.push_back(subgraph_of(context).GetSubgraphIndex());
    return fake(self->data_).prepare(context);
  };
}

TfLiteRegistration FakeDelegate::registration() {
  TfLiteRegistration registration = {};
  registration.custom_name = "Fake";
  registration.init = [](TfLiteContext*, const char* data, size_t length) -> void* {
    EXPECT_EQ(length, 0);
    const auto& params = *reinterpret_cast<const TfLiteDelegateParams*>(data);
    FakeDelegate& self = fake(params.delegate->data_);
    if (self.kernel_init_fails) return TfLiteKernelInitFailed();
    self.groups.push_back({list_of(params.nodes_to_replace), list_of(params.input_tensors),
                           list_of(params.output_tensors)});
    ++self.live_kernels;
    return &self;
  };
  registration.free = [](TfLiteContext*, void* data) {
    --fake(data).live_kernels;
    if (fake(data).log) fake(data).log->push_back("free delegate kernel");
  };
  registration.prepare = [](TfLiteContext* context, TfLiteNode* node) {
    ++fake(node->user_data).kernel_prepares;
    return fake(node->user_data).kernel_prepare(context, node);
  };
  registration.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    return fake(node->user_data).kernel_invoke(context, node);
  };
  return registration;
}

TfLiteStatus FakeDelegate::claim(TfLiteContext* context) {
  TfLiteIntArray* plan = nullptr;
  TF_LITE_ENSURE_STATUS(context->GetExecutionPlan(context, &plan));
  const auto nodes = array_of(claims.value_or(list_of(plan)));
  return context->ReplaceNodeSubsetsWithDelegateKernels(context, registration(), nodes.get(),
                                                        get());
}

void FakeDelegate::support_buffer_handles() {
  raw_.CopyFromBufferHandle = [](TfLiteContext*, TfLiteDelegate* self, TfLiteBufferHandle handle,
                                 TfLiteTensor* tensor) {
    fake(self->data_).copied_handles.push_back(handle);
    fill(*tensor, static_cast<float>(handle));
    return kTfLiteOk;
  };
  raw_.CopyToBufferHandle = [](TfLiteContext*, TfLiteDelegate* self, TfLiteBufferHandle,
                               TfLiteTensor*) {
    ++fake(self->data_).copies_to_handles;
    return kTfLiteOk;
  };
  raw_.FreeBufferHandle = [](TfLiteContext*, TfLiteDelegate* self, TfLiteBufferHandle* handle) {
    FakeDelegate& owner = fake(self->data_);
    owner.freed_handles.push_back(std::exchange(*handle, kTfLiteNullBufferHandle));
    if (owner.log) owner.log->push_back("free handle");
  };
}

}  // namespace twite::testing
