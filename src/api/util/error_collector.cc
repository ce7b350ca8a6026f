#include "twite/error_collector.h"

#include <cstdio>

#include "base/guard.h"

namespace twite {

int ErrorCollector::Report(const char* format, va_list arguments) {
  va_list for_measuring;
  va_copy(for_measuring, arguments);
  const int length = std::vsnprintf(nullptr, 0, format, for_measuring);
  va_end(for_measuring);
  if (length <= 0) return length;
  const size_t start = reports_.empty() ? 0 : reports_.size() + 1;
  if (!guarded([&] { reports_.resize(start + length, '\n'); }).ok()) return -1;
  return std::vsnprintf(&reports_[start], length + 1, format, arguments);
}

}  // namespace twite
