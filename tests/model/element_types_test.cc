// The list of element types, against the file's schema and the C API.
#include "twite/element_types.h"

#include <gmock/gmock.h>

#include "model/source.h"

namespace twite {
namespace {

TEST(ElementTypeList, HasEveryTypeOfTheSchema) {
  for (const tflite::TensorType stored : tflite::EnumValuesTensorType()) {
    const Result<TfLiteType> type = read_type(stored);
    ASSERT_TRUE(type.ok()) << tflite::EnumNameTensorType(stored);
    EXPECT_STREQ(TfLiteTypeGetName(*type), tflite::EnumNameTensorType(stored));
  }
  EXPECT_EQ(element_types().size(), std::size(tflite::EnumValuesTensorType()) + 1);
  EXPECT_FALSE(read_type(static_cast<tflite::TensorType>(tflite::TensorType_MAX + 1)).ok());
}

TEST(ElementTypeList, DescribesAType) {
  const ElementTypeInfo info = element_type_info(kTfLiteUInt4);
  EXPECT_STREQ(info.name, "uint4");
  EXPECT_EQ(info.kind, ElementKind::kUnsigned);
  EXPECT_EQ(info.bits, 4);
  EXPECT_EQ(element_type_info(static_cast<TfLiteType>(31)).type, kTfLiteNoType);
}

}  // namespace
}  // namespace twite
