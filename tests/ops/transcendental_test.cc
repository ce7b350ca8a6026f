#include "ops/transcendental.h"

#include <gtest/gtest.h>

#include <cmath>

namespace twite::ops::reproducible {
namespace {

TEST(Reproducible, AgreesWithLibmToNearlyTheLastDigit) {
  const auto expect_near = [](double actual, double expected) {
    EXPECT_NEAR(actual, expected, 1e-14 * std::abs(expected));
  };
  for (double magnitude = 1e-12; magnitude < 700; magnitude *= 1.02) {
    expect_near(log(magnitude), std::log(magnitude));
    for (const double x : {magnitude, -magnitude}) {
      expect_near(exp(x), std::exp(x));
      expect_near(tanh(x), std::tanh(x));
      expect_near(logistic(x), 1 / (1 + std::exp(-x)));
      expect_near(erf(x), std::erf(x));
    }
  }
}

TEST(Reproducible, ReachesItsLimits) {
  EXPECT_EQ(exp(0), 1);
  EXPECT_EQ(exp(-720), 0);
  EXPECT_EQ(exp(709.9), INFINITY);
  EXPECT_EQ(log(1), 0);
  EXPECT_EQ(log(0), -INFINITY);
  EXPECT_EQ(log(INFINITY), INFINITY);
  EXPECT_EQ(tanh(-INFINITY), -1);
  EXPECT_EQ(logistic(-INFINITY), 0);
  EXPECT_EQ(erf(0), 0);
  EXPECT_EQ(erf(INFINITY), 1);
  EXPECT_TRUE(std::isnan(log(-1)));
  for (const auto function : {exp, log, tanh, logistic, erf})
    EXPECT_TRUE(std::isnan(function(NAN)));
}

}  // namespace
}  // namespace twite::ops::reproducible
