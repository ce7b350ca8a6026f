// Checked sizes, shapes, messages and narrow floats.

#include <gmock/gmock.h>

#include <cmath>

#include "base/checked.h"
#include "base/denormals.h"
#include "base/element_type.h"
#include "base/float16.h"
#include "base/shape.h"

namespace twite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr int64_t kLargestInt = std::numeric_limits<int>::max();

TEST(Checked, IsExactWithinRange) {
  EXPECT_EQ((Checked(6) * 7 + 3 - 50).value(), -5);
  EXPECT_EQ((Checked(kLargest - 1) + 1).value(), kLargest);
  EXPECT_TRUE(Checked(5).within(5, 5));
  EXPECT_FALSE(Checked(5).within(0, 4));
}

TEST(Checked, OverflowSticks) {
  EXPECT_TRUE((Checked(kLargest) + 2).overflowed());
  EXPECT_TRUE((Checked(-kLargest) - 3).overflowed());
  const Checked huge = Checked(int64_t{1} << 32) * (int64_t{1} << 32);
  EXPECT_TRUE((huge * 0).overflowed());
  EXPECT_TRUE((huge - huge).overflowed());
  EXPECT_TRUE((1 + huge).overflowed());
  EXPECT_FALSE(huge.within(Checked::kOverflow, kLargest));
}

TEST(Checked, RoundsUp) {
  EXPECT_THAT((std::array{divide_up(0, 4), divide_up(8, 4), divide_up(9, 4), round_up(9, 4)}),
              ElementsAre(0, 2, 3, 12));
}

TEST(Shape, IsEditedByAxis) {
  Shape shape = {2, 3, 4};
  EXPECT_EQ(shape.size(), 24);
  EXPECT_EQ(Shape().size(), 1);
  EXPECT_EQ(shape.strides(), (Shape{12, 4, 1}));
  EXPECT_EQ(shape.slice(1, 3).extended(4), (Shape{1, 1, 3, 4}));
  EXPECT_EQ(shape.extended(2), shape);
  shape.insert(1, 9);
  shape.erase(2);
  shape.append({5});
  EXPECT_EQ(shape, (Shape{2, 9, 4, 5}));
}

TEST(Shape, ValidationNamesTheFault) {
  EXPECT_TRUE((Shape{0, kLargestInt}).validate().ok());
  EXPECT_TRUE(Shape::filled(kMaxRank, 2).validate().ok());
  EXPECT_THAT((Shape{2, -1}).validate().message(), HasSubstr("[2, -1] has a dimension"));
  EXPECT_THAT(Shape{kLargestInt + 1}.validate().message(), HasSubstr("too large"));
  EXPECT_THAT((Shape{0, kLargestInt, kLargestInt}).validate().message(), HasSubstr("too many"));
  EXPECT_THAT(Shape::filled(4, 1 << 16).validate().message(), HasSubstr("too many"));

  Shape overfull = Shape::filled(1000, 1);
  overfull.push_back(1);
  overfull.insert(0, 1);
  EXPECT_EQ(overfull.rank(), Shape::kCapacity);
  EXPECT_THAT(overfull.validate().message(), HasSubstr("dimensions that are supported"));
}

TEST(Shape, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(*broadcast({3, 1}, {2, 1, 4}), (Shape{2, 3, 4}));
  EXPECT_EQ(*broadcast({1}, {0}), Shape{0});
  EXPECT_STREQ(broadcast({2}, {0}).message(), "shapes [2] and [0] cannot be broadcast together");
  EXPECT_EQ(broadcast_strides({3, 1, 5}, {2, 3, 4, 5}), (Shape{0, 5, 0, 1}));
}

TEST(Shape, AxesCountFromEitherEnd) {
  EXPECT_EQ(*resolve_axis(-3, 3), 0);
  EXPECT_EQ(*resolve_axis(2, 3), 2);
  EXPECT_FALSE(resolve_axis(-4, 3).ok());
  EXPECT_FALSE(resolve_axis(int64_t{1} << 32, 3).ok());
}

TEST(Shape, IndicesAdvanceInRowMajorOrder) {
  Shape index = {0, 0};
  std::vector<int64_t> offsets;
  do {
    offsets.push_back(offset_of(index, {10, 1}));
  } while (advance(index, {2, 3}));
  EXPECT_THAT(offsets, ElementsAre(0, 1, 2, 10, 11, 12));
  EXPECT_EQ(index, (Shape{0, 0}));
}

TEST(Format, WritesEachKindOfArgument) {
  EXPECT_EQ(format("{} {} {} {}{}", -7, 0.25F, std::string("of"), ElementType::kInt8, Shape{2, 3}),
            "-7 0.25 of int8[2, 3]");
  EXPECT_EQ(format("<{}>", static_cast<const char*>(nullptr)), "<>");
}

TEST(Format, ArgumentsAreNeverPatterns) {
  EXPECT_EQ(format("{} {} %s", "{}", "%n"), "{} %n %s");
  EXPECT_EQ(format("{} {}", 1), "1 {}");
  EXPECT_EQ(format("{}", 1, 2), "1");
}

TEST(Status, FirstFailureIsPassedOn) {
  const auto axis_after = [](int axis) -> Result<int> {
    TWITE_ASSIGN(const int resolved, resolve_axis(axis, 2));
    TWITE_REQUIRE(resolved == 0, "axis {} is the last", resolved);
    return resolved + 1;
  };
  EXPECT_EQ(*axis_after(0), 1);
  EXPECT_STREQ(axis_after(-1).message(), "axis 1 is the last");
  EXPECT_STREQ(axis_after(2).message(), "axis 2 is out of range for rank 2");
}

TEST(Float16, EveryFiniteValueIsExact) {
  const FlushDenormals flush;
  for (int half = 0; half < 0x7C00; ++half) {
    const int exponent = half >> 10;
    const int digits = half % 1024 + (exponent > 0 ? 1024 : 0);
    const float value = std::ldexp(static_cast<float>(digits), std::max(exponent, 1) - 25);
    ASSERT_EQ(from_float16(half), value);
    ASSERT_EQ(from_float16(half | 0x8000), -value);
    ASSERT_EQ(to_float16(-value), half | 0x8000);
  }
}

TEST(Float16, RoundsToNearestEven) {
  for (int half = 0; half < 0x7C00; ++half) {
    const float next = half == 0x7BFF ? 65536 : from_float16(half + 1);
    const float middle = (from_float16(half) + next) / 2;
    ASSERT_EQ(to_float16(std::nextafter(middle, 0.0F)), half);
    ASSERT_EQ(to_float16(middle), half + half % 2);
    ASSERT_EQ(to_float16(std::nextafter(middle, INFINITY)), half + 1);
  }
}

TEST(Float16, KeepsInfinityAndNan) {
  EXPECT_EQ(from_float16(to_float16(-1e30F)), -INFINITY);
  EXPECT_TRUE(std::isnan(from_float16(0x7C01)));
  EXPECT_TRUE(std::isnan(from_float16(to_float16(std::bit_cast<float>(0x7F800001)))));
}

TEST(BFloat16, RoundsToNearestEven) {
  EXPECT_EQ(from_bfloat16(to_bfloat16(257)), 256);
  EXPECT_EQ(from_bfloat16(to_bfloat16(257.5F)), 258);
  EXPECT_EQ(from_bfloat16(to_bfloat16(-259)), -260);
  EXPECT_TRUE(std::isnan(from_bfloat16(to_bfloat16(std::bit_cast<float>(0x7F800001)))));
}

}  // namespace
}  // namespace twite
